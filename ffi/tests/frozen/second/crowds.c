// Setting facts from an engine's own structs, and matching for all of them at once.
#include "../harness.h"

enum { FANS = 50 };

struct fan {
    sayso_speaker voice;
    sayso_word team;
    float thirst;
    int32_t debt;
    sayso_value mood;
    uint8_t pints;
};

static struct fan fans[FANS];
static sayso_speaker voices[FANS];
static sayso_runtime *runtime;

static sayso_status set(const char *name, const void *values, size_t stride, sayso_column_type type) {
    sayso_key id = 0;
    OK(sayso_key_get(runtime, name, &id));
    return sayso_facts_set_column(runtime, id, &fans[0].voice, sizeof *fans, values, stride, type, FANS);
}

// Each fan's winner is what a query of its own gives. Counts those who roar.
static int roars(const sayso_winner *winners) {
    int count = 0;
    for (size_t i = 0; i < FANS; i++) {
        sayso_query query;
        sayso_rule rule = 0;
        sayso_best best;
        SAYSO_INIT(query);
        query.concept_id = word(runtime, "Goal");
        query.speaker = voices[i];
        OK(sayso_match(runtime, &query, &rule, 1, &best));
        CHECK(winners[i].score == best.score && winners[i].count == best.count);
        CHECK(winners[i].rule == (best.count ? rule : 0));
        count += best.score == 3000;
    }
    return count;
}

static int cheer(void) {
    sayso_winner winners[FANS], elsewhere[FANS];
    sayso_scratch *scratch = NULL;
    sayso_query query;
    SAYSO_INIT(query);
    query.concept_id = word(runtime, "Goal");
    OK(sayso_match_crowd(runtime, &query, voices, FANS, winners));
    OK(sayso_scratch_create(runtime, &scratch));
    OK(sayso_match_crowd_in(runtime, scratch, &query, voices, FANS, elsewhere));
    OK(sayso_scratch_destroy(scratch));
    CHECK(roars(winners) == roars(elsewhere));
    return roars(winners);
}

static void bad_arguments_are_refused(void) {
    sayso_winner winners[FANS];
    sayso_query query;
    SAYSO_INIT(query);
    GIVES(SAYSO_ERROR_NULL, sayso_match_crowd(runtime, &query, voices, FANS, NULL));
    GIVES(SAYSO_ERROR_NULL, set("pints", NULL, 4, SAYSO_COLUMN_FLOAT));
    GIVES(SAYSO_ERROR_INVALID, set("pints", &fans[0].thirst, sizeof *fans, 99));
    GIVES(SAYSO_ERROR_INVALID, set("pints", &fans[0].thirst, SIZE_MAX, SAYSO_COLUMN_FLOAT));
    GIVES(SAYSO_ERROR_INVALID, set("pints", &fans[0].thirst, 1, SAYSO_COLUMN_FLOAT));
    HOLDS(seen.logged, "value_stride");
    GIVES(SAYSO_ERROR_INVALID,
          sayso_facts_set_column(runtime, key(runtime, "pints"), voices, 0, &fans[0].thirst, 0, SAYSO_COLUMN_FLOAT, 2));
    HOLDS(seen.logged, "speaker_stride");
    GIVES(SAYSO_ERROR_UNKNOWN_NAME, set("pints", &fans[1].debt, 0, SAYSO_COLUMN_WORD));
    OK(sayso_match_crowd(runtime, &query, NULL, 0, NULL));
    OK(sayso_speaker_remove(runtime, voices[FANS - 1]));
    GIVES(SAYSO_ERROR_STALE, sayso_match_crowd(runtime, &query, voices, FANS, winners));
    HOLDS(seen.logged, "sayso_match_crowd: speakers[49]");
    GIVES(SAYSO_ERROR_STALE, set("pints", &fans[0].thirst, sizeof *fans, SAYSO_COLUMN_FLOAT));
    HOLDS(seen.logged, "sayso_facts_set_column: speakers[49]");
}

int main(void) {
    sayso_database *database = NULL;
    sayso_mount mount = 0;
    const float plenty = 9;
    const sayso_hooks hooks = counting_hooks();
    size_t length = 0;
    OK(sayso_set_hooks(&hooks));
    char *bytes = read_file("crowds.saydb", &length);
    OK(sayso_database_open(bytes, length, 0, free, bytes, &database));
    OK(sayso_runtime_create(NULL, &runtime));
    OK(sayso_runtime_mount(runtime, database, &mount));
    for (int i = 0; i < FANS; i++) {
        OK(sayso_speaker_add(runtime, (uint64_t)i, word(runtime, "fan"), &voices[i]));
        fans[i].voice = voices[i];
        fans[i].team = word(runtime, i < 40 ? "home" : "away");
        fans[i].pints = (uint8_t)(i % 4);
        fans[i].thirst = (float)(i % 5);
        fans[i].debt = i % 8 == 0 ? 3 : -70000;
        fans[i].mood = sayso_fact_number(0, i < 7 ? 3.5F : 0).value;
    }
    OK(set("team", &fans[0].team, sizeof *fans, SAYSO_COLUMN_WORD));
    CHECK(cheer() == 0);
    OK(set("pints", &fans[0].pints, sizeof *fans, SAYSO_COLUMN_UINT8));
    CHECK(cheer() == 10);
    OK(set("pints", &fans[0].thirst, sizeof *fans, SAYSO_COLUMN_FLOAT));
    CHECK(cheer() == 16);
    OK(set("pints", &fans[0].debt, sizeof *fans, SAYSO_COLUMN_INT32));
    CHECK(cheer() == 5);
    OK(set("pints", &fans[0].mood, sizeof *fans, SAYSO_COLUMN_VALUE));
    CHECK(cheer() == 7);
    OK(set("pints", &plenty, 0, SAYSO_COLUMN_FLOAT));
    CHECK(cheer() == 40);
    bad_arguments_are_refused();
    OK(sayso_runtime_destroy(runtime));
    sayso_database_close(database);
    return 0;
}
