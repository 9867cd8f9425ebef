// The story's methods of sayso.hpp.
#include "check.hpp"

#define OK(call) CHECK((call) == SAYSO_OK)

int main() {
    const uint32_t needed = SAYSO_FEATURE_STANDARD | SAYSO_FEATURE_STORY;
    if ((sayso_features() & needed) != needed) {
        return skipped;
    }
    sayso::Database database;
    sayso::Runtime runtime;
    OK(runtime.create());
    OK(sayso_database_open_file("story.saydb", 0, database.out()));
    OK(runtime.mount(database));
    OK(runtime.sync_story());
    const sayso_speaker ilse = runtime.add_speaker(1, "ilse");
    OK(runtime.event(runtime.word("Talked"), {sayso_fact_word(runtime.key("with"), runtime.word("cook"))}, ilse));
    CHECK(runtime.quest_status("Rats") == SAYSO_QUEST_ACTIVE);
    CHECK(runtime.quest_status("Bats") == SAYSO_QUEST_WAITING);

    const sayso_area areas[] = {{0, 0, 1}, {1, 0, 0}, {2, 0, 0}};
    const sayso_link links[] = {{0, 1, 20}, {1, 2, 20}};
    OK(runtime.start_director(sayso::level(0, 2, areas, links), {7}, 0));
    OK(runtime.report(7, SAYSO_PLAYER_INCAPACITATED));
    OK(runtime.update_story());
    auto director = sayso::make<sayso_director_info>();
    OK(sayso_director_describe(runtime, &director));
    CHECK(director.phase == SAYSO_PHASE_SUSTAIN_PEAK);
    return 0;
}
