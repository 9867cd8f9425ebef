// Reading a line through sayso.hpp's typed runtime.
#include "check.hpp"

#include <string>

using namespace sayso::typed;

template <class T> static T get(Result<T> result) {
    CHECK(result);
    return result.value;
}

int main() {
    if ((sayso_features() & SAYSO_FEATURE_STANDARD) == 0) {
        return skipped;
    }
    sayso::Database database;
    Runtime runtime;
    CHECK(runtime.create());
    CHECK(sayso_database_open_file("typed.saydb", 0, database.out()) == SAYSO_OK);
    CHECK(runtime.mount(database));
    const Speaker ilse = get(runtime.add_speaker(1, get(runtime.word("ilse"))));
    CHECK(runtime.advance(3 * SAYSO_SECOND));
    CHECK(get(runtime.now()) == 3 * SAYSO_SECOND);
    CHECK(!runtime.current_line(ilse) && runtime.current_line(ilse).status);
    CHECK(!runtime.current_line(Speaker{}).status);

    CHECK(runtime.raise(ilse, get(runtime.concept_id("Count")), {fact(get(runtime.key("purse")), 12.0F)}));
    const sayso_cue cue = get(runtime.current_line(ilse));
    CHECK(get(runtime.word_name(Word{cue.speaker_name})) == std::string("ilse"));
    CHECK(get(runtime.field(cue, "sound")).text == std::string("count.wav"));
    CHECK(!runtime.field(cue, "scene") && runtime.field(cue, "scene").status);
    char whole[32];
    char start[7];
    CHECK(get(runtime.text(cue, whole)) == sizeof "I have 12 coins." && whole == std::string("I have 12 coins."));
    const Result<size_t> cut = runtime.text(cue, start);
    CHECK(!cut && cut.value == sizeof "I have 12 coins." && start == std::string("I have"));
    return 0;
}
