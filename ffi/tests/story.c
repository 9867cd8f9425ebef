// Quests and the director through the C interface, or their refusal by a build without them.
#include "frozen/harness.h"

static sayso_status event(stage it, const char *concept_name, const char *name, const char *value) {
    const sayso_fact fact = sayso_fact_word(key(it.runtime, name), word(it.runtime, value));
    return sayso_story_event(it.runtime, word(it.runtime, concept_name), &fact, 1, it.ilse);
}

static sayso_quest_status status_of(stage it, const char *name) {
    sayso_quest quest;
    OK(sayso_quest_find(it.runtime, name, &quest));
    return quest.status;
}

// Areas 0 to 9 in a line. With fewer than 9 links, the last are cut off.
static sayso_status start_street(stage it, size_t link_count, size_t player_count) {
    const sayso_cache cache = {70, 3, word(it.runtime, "Supplies")};
    const uint64_t players[] = {1, 2};
    sayso_area areas[10];
    sayso_link links[10];
    sayso_level level;
    for (uint32_t i = 0; i < 10; i++) {
        areas[i] = (sayso_area){i, 0, i == 0};
        links[i] = (sayso_link){i, i + 1, 20};
    }
    SAYSO_INIT(level);
    level.exit = 9;
    level.areas = areas;
    level.area_count = 10;
    level.links = links;
    level.link_count = link_count;
    level.caches = &cache;
    level.cache_count = 1;
    return sayso_director_start(it.runtime, &level, players, player_count, 5);
}

static void a_quest_is_played_and_spoken_of(stage it) {
    sayso_journal_entry entries[2];
    sayso_point points[8];
    sayso_quest quests[2];
    sayso_buffer text;
    size_t count = 0;
    OK(event(it, "Killed", "victim", "rat"));
    OK(sayso_story_changes(it.runtime, points, 8, &count));
    CHECK(count == 1 && points[0].count == 1 && points[0].times == 2);
    OK(sayso_quest_explain(it.runtime, "rats", &text));
    HOLDS(text.data, "succeeds on Killed victim=rat (1 of 2 so far)");
    sayso_buffer_free(&text);

    const size_t allocations = seen.allocations;
    OK(event(it, "Killed", "victim", "rat"));
    OK(sayso_quest_points(it.runtime, "Rats", points, 8, &count));
    CHECK(count == 2 && points[1].status == SAYSO_QUEST_EARLY);
    SAME(points[1].name, "Hunt");
    OK(event(it, "Talked", "with", "cook"));
    OK(sayso_advance(it.runtime, 1));
    SAME(next_cue(it, SAYSO_CUE_STARTED).text, "No more rats.");
    OK(sayso_story_journal(it.runtime, entries, 2, &count));
    CHECK(count == 1 && entries[0].status == SAYSO_QUEST_SUCCEEDED);
    SAME(entries[0].name, "rats_done");
    SAME(entries[0].text, "The cellar is quiet.");
    SAME(entries[0].point, "");
    OK(sayso_quest_list(it.runtime, quests, 2, &count));
    CHECK(count == 1 && quests[0].status == SAYSO_QUEST_SUCCEEDED);
    SAME(quests[0].title, "Trouble in the Cellar");
    CHECK(seen.allocations == allocations);
}

static void the_director_asks_for_spawns(stage it) {
    const uint32_t in_sight[] = {3, 4, 5};
    sayso_director_info info;
    sayso_spawn spawns[4];
    size_t count = 0;
    uint32_t intensity = 0;
    float flow = 0;
    OK(start_street(it, 9, 2));
    const size_t allocations = seen.allocations;
    OK(sayso_story_update(it.runtime));
    OK(sayso_director_spawns(it.runtime, spawns, 4, &count));
    CHECK(count == 1 && spawns[0].role == SAYSO_ROLE_CACHE && spawns[0].spot == 70);

    OK(sayso_director_report(it.runtime, 1, SAYSO_PLAYER_MOVED, 4, 0));
    OK(sayso_director_report(it.runtime, 2, SAYSO_PLAYER_LEFT, 0, 0));
    OK(sayso_director_set_in_sight(it.runtime, in_sight, 3));
    OK(sayso_advance(it.runtime, 10 * SAYSO_SECOND));
    OK(sayso_story_update(it.runtime));
    OK(sayso_director_spawns(it.runtime, spawns, 4, &count));
    CHECK(count == 1 && spawns[0].kind == word(it.runtime, "Rat") && !spawns[0].despawn);
    CHECK(spawns[0].area == 2 && spawns[0].count == 7 && spawns[0].side == SAYSO_SIDE_BEHIND);
    OK(sayso_director_report_gone(it.runtime, spawns[0].role, spawns[0].kind, spawns[0].area, 7));

    OK(sayso_director_report(it.runtime, 1, SAYSO_PLAYER_HURT, 0, 45));
    OK(sayso_story_update(it.runtime));
    SAYSO_INIT(info);
    OK(sayso_director_describe(it.runtime, &info));
    CHECK(info.phase == SAYSO_PHASE_SUSTAIN_PEAK && info.progress == 44 && info.players == 1);
    CHECK(sayso_director_intensity(it.runtime, 1, &intensity) == SAYSO_OK && intensity == 90);
    CHECK(sayso_director_flow(it.runtime, 9, &flow) == SAYSO_OK && (int)flow == 180);
    CHECK(sayso_director_active_areas(it.runtime, NULL, 0, &count) == SAYSO_OK && count == 5);
    GIVES(SAYSO_ERROR_INVALID, sayso_director_report(it.runtime, 1, SAYSO_PLAYER_MOVED, 99, 0));
    GIVES(SAYSO_ERROR_INVALID, sayso_director_report(it.runtime, 1, SAYSO_PLAYER_LEFT, 0, 0));
    GIVES(SAYSO_ERROR_INVALID, sayso_director_report(it.runtime, 1, 99, 0, 0));
    CHECK(seen.allocations == allocations);
    OK(sayso_director_stop(it.runtime));
    GIVES(SAYSO_ERROR_INVALID, sayso_director_describe(it.runtime, &info));
}

static void one_save_holds_the_story_too(stage it) {
    const stage other = set_stage();
    sayso_buffer save;
    sayso_buffer lost;
    float flow = 0;
    OK(event(it, "Talked", "with", "cook"));
    OK(start_street(it, 9, 1));
    OK(sayso_save(it.runtime, &save));
    GIVES(SAYSO_ERROR_DAMAGED, sayso_load(other.runtime, save.data, save.length - 1, NULL));
    GIVES(SAYSO_ERROR_INVALID, sayso_story_update(other.runtime));
    OK(sayso_load(other.runtime, save.data, save.length, &lost));
    HOLDS(lost.data, "the quest \"Rats\"");
    mount_file(other.runtime, "story.saydb");
    OK(sayso_story_sync(other.runtime));
    CHECK(status_of(other, "Rats") == SAYSO_QUEST_ACTIVE);
    OK(sayso_director_flow(other.runtime, 9, &flow));
    sayso_buffer_free(&save);
    sayso_buffer_free(&lost);
    OK(sayso_runtime_destroy(other.runtime));
}

static void misuse_gets_an_error(stage it) {
    sayso_point point;
    sayso_quest quest;
    size_t count = 0;
    GIVES(SAYSO_ERROR_NULL, sayso_story_update(NULL));
    GIVES(SAYSO_ERROR_NULL, sayso_story_event(it.runtime, word(it.runtime, "Killed"), NULL, 1, 0));
    HOLDS(seen.logged, "sayso_story_event: ");
    GIVES(SAYSO_ERROR_UNKNOWN_NAME, sayso_story_event(it.runtime, 0, NULL, 0, 0));
    GIVES(SAYSO_ERROR_STALE, sayso_story_event(it.runtime, word(it.runtime, "Killed"), NULL, 0, 99));
    GIVES(SAYSO_ERROR_NULL, sayso_director_start(it.runtime, NULL, NULL, 0, 0));
    GIVES(SAYSO_NONE, sayso_quest_find(it.runtime, "Bats", &quest));
    GIVES(SAYSO_ERROR_UTF8, sayso_quest_find(it.runtime, "\xff", &quest));
    GIVES(SAYSO_ERROR_SHORT_BUFFER, sayso_quest_points(it.runtime, "Rats", &point, 1, &count));
    GIVES(SAYSO_ERROR_INVALID, start_street(it, 8, 1));
    HOLDS(seen.logged, "no links lead from its start to area 9");
    GIVES(SAYSO_ERROR_INVALID, start_street(it, 9, 0));
    HOLDS(seen.logged, "the team is empty");
}

int main(void) {
    void (*const tests[])(stage) = {
        a_quest_is_played_and_spoken_of,
        the_director_asks_for_spawns,
        one_save_holds_the_story_too,
        misuse_gets_an_error,
    };
    const sayso_hooks hooks = counting_hooks();
    const bool has_story = (sayso_features() & SAYSO_FEATURE_STORY) != 0;
    OK(sayso_set_hooks(&hooks));
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        const stage it = set_stage();
        mount_file(it.runtime, "story.saydb");
        GIVES(has_story ? SAYSO_ERROR_INVALID : SAYSO_ERROR_UNSUPPORTED, sayso_story_update(it.runtime));
        GIVES(has_story ? SAYSO_OK : SAYSO_ERROR_UNSUPPORTED, sayso_story_sync(it.runtime));
        if (has_story) {
            tests[i](it);
        }
        OK(sayso_runtime_destroy(it.runtime));
    }
    CHECK(seen.bytes == 0);
    return 0;
}
