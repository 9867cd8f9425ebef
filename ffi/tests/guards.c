// Misuse gets an error, and memory is used as the header promises. Runs on every flavour.
#include "frozen/harness.h"

static void null_pointers(stage it) {
    sayso_runtime *runtime = it.runtime;
    sayso_request request = ask(it, "OnHit");
    sayso_query query = query_of(it, "Hum");
    sayso_best best;
    size_t count = 0;
    GIVES(SAYSO_ERROR_NULL, sayso_advance(NULL, 1));
    const bool is_standard = (sayso_features() & SAYSO_FEATURE_STANDARD) != 0;
    SAME(seen.logged, is_standard ? "sayso_advance: the sayso_runtime is null"
                                  : "sayso_advance: a pointer that is needed is null");
    SAME(sayso_last_error(), is_standard ? seen.logged : "");
    GIVES(SAYSO_ERROR_NULL, sayso_runtime_create(NULL, NULL));
    HOLDS(seen.logged, is_standard ? "the pointer for the result is null" : "is null");
    GIVES(SAYSO_ERROR_NULL, sayso_runtime_mount(runtime, NULL, NULL));
    GIVES(SAYSO_ERROR_NULL, sayso_key_get(runtime, NULL, &request.concept_id));
    GIVES(SAYSO_ERROR_NULL, sayso_raise(runtime, NULL, NULL));
    GIVES(SAYSO_ERROR_NULL, sayso_poll(runtime, NULL));
    GIVES(SAYSO_ERROR_NULL, sayso_match(runtime, &query, NULL, 1, &best));
    GIVES(SAYSO_ERROR_NULL, sayso_match_in(runtime, NULL, &query, NULL, NULL, NULL, 0, &best));
    GIVES(SAYSO_ERROR_NULL, sayso_speaker_list(runtime, NULL, 1, &count));
    GIVES(SAYSO_ERROR_NULL, sayso_load(runtime, NULL, 1, NULL));
    GIVES(SAYSO_ERROR_NULL, sayso_recording_start(runtime, NULL, NULL));
    GIVES(SAYSO_ERROR_NULL, sayso_moment_fact(NULL, 0, NULL));
    request.fact_count = 1;
    GIVES(SAYSO_ERROR_NULL, sayso_raise(runtime, &request, NULL));

    GIVES(SAYSO_ERROR_NULL, sayso_speaker_add(runtime, 3, word(runtime, "odo"), NULL));
    CHECK(sayso_speaker_list(runtime, NULL, 0, &count) == SAYSO_OK && count == 2);
    OK(sayso_runtime_destroy(NULL));
    OK(sayso_scratch_destroy(NULL));
    sayso_database_close(NULL);
    sayso_buffer_free(NULL);
}

static void stale_handles(stage it) {
    sayso_runtime *runtime = it.runtime;
    const sayso_query query = query_of(it, "OnHit");
    const sayso_request request = ask(it, "OnHit");
    const sayso_ticket ticket = say(it, "OnHit");
    const sayso_cue cue = next_cue(it, SAYSO_CUE_STARTED);
    sayso_scratch *scratch = NULL;
    sayso_speaker successor = 0;
    sayso_rule rule = 0;
    sayso_rule_info info;
    sayso_field field;
    sayso_best best;
    settle(it);
    GIVES(SAYSO_ERROR_STALE, sayso_line_end(runtime, ticket));
    say(it, "Hum");
    next_cue(it, SAYSO_CUE_STARTED);
    GIVES(SAYSO_ERROR_STALE, sayso_cue_field(runtime, &cue, "sound", &field));

    OK(sayso_speaker_set_parked(runtime, it.ilse, true));
    GIVES(SAYSO_ERROR_PARKED, sayso_raise(runtime, &request, NULL));
    OK(sayso_speaker_remove(runtime, it.ilse));
    OK(sayso_speaker_add(runtime, 1, word(runtime, "ilse"), &successor));
    GIVES(SAYSO_ERROR_STALE, sayso_raise(runtime, &request, NULL));
    GIVES(SAYSO_ERROR_STALE, sayso_facts_clear(runtime, sayso_of_speaker(0)));
    GIVES(SAYSO_ERROR_STALE, sayso_speaker_remove(runtime, UINT64_MAX));

    OK(sayso_scratch_create(runtime, &scratch));
    OK(sayso_match(runtime, &query, &rule, 1, &best));
    OK(sayso_runtime_unmount(runtime, it.mount));
    SAYSO_INIT(info);
    GIVES(SAYSO_ERROR_STALE, sayso_rule_describe(runtime, rule, &info));
    GIVES(SAYSO_ERROR_STALE, sayso_runtime_unmount(runtime, it.mount));
    GIVES(SAYSO_ERROR_STALE, sayso_match_in(runtime, scratch, &query, NULL, NULL, NULL, 0, &best));
    OK(sayso_scratch_destroy(scratch));
    SAME(next_cue(it, SAYSO_CUE_STOPPED).text, "");
}

static void short_arrays(stage it) {
    const sayso_query query = query_of(it, "Hum");
    uint64_t two[2] = {0, 0};
    sayso_best best;
    size_t count = 0;
    GIVES(SAYSO_ERROR_SHORT_BUFFER, sayso_speaker_list(it.runtime, two, 1, &count));
    CHECK(count == 2 && two[0] == it.ilse && two[1] == 0);
    GIVES(SAYSO_ERROR_SHORT_BUFFER, sayso_match(it.runtime, &query, two, 1, &best));
    CHECK(best.count == 2 && two[1] == 0);
    GIVES(SAYSO_ERROR_INVALID, sayso_speaker_list(it.runtime, two, SIZE_MAX, &count));
}

static void bad_values(stage it) {
    sayso_runtime *runtime = it.runtime;
    sayso_runtime *other = runtime;
    const sayso_owner nobody = {0, 0};
    const sayso_fact unknown = sayso_fact_number(UINT32_MAX, 1);
    const sayso_layer layers[SAYSO_MAX_LAYERS + 1] = {{&unknown, 1}};
    sayso_query query = query_of(it, "Hum");
    sayso_speaker speaker = 0;
    sayso_config config;
    sayso_best best;
    GIVES(SAYSO_ERROR_UTF8, sayso_word_get(runtime, "caf\xE9", &query.concept_id));
    GIVES(SAYSO_ERROR_INVALID, sayso_runtime_set_simd(runtime, 99));
    GIVES(SAYSO_ERROR_INVALID, sayso_facts_clear(runtime, nobody));
    GIVES(SAYSO_ERROR_UNKNOWN_NAME, sayso_facts_set(runtime, sayso_of_world(), &unknown, 1));
    GIVES(SAYSO_ERROR_DUPLICATE, sayso_speaker_add(runtime, 1, query.concept_id, &speaker));
    OK(sayso_speaker_add(runtime, 3, query.concept_id, &speaker));
    GIVES(SAYSO_ERROR_FULL, sayso_speaker_add(runtime, 4, query.concept_id, &speaker));
    HOLDS(seen.logged, "`speakers`");
    GIVES(SAYSO_ERROR_DAMAGED, sayso_load(runtime, "not a save", 10, NULL));
    query.layers = layers;
    query.layer_count = SAYSO_MAX_LAYERS;
    OK(sayso_match(runtime, &query, NULL, 0, &best));
    query.layer_count++;
    GIVES(SAYSO_ERROR_INVALID, sayso_match(runtime, &query, NULL, 0, &best));

    memset(&config, 0, sizeof config);
    GIVES(SAYSO_ERROR_VERSION, sayso_config_default(&config));
    config.size = sizeof config + 8;
    GIVES(SAYSO_ERROR_VERSION, sayso_config_default(&config));
    SAYSO_INIT(config);
    OK(sayso_config_default(&config));
    config.line_ends = 7;
    GIVES(SAYSO_ERROR_INVALID, sayso_runtime_create(&config, &other));
    CHECK(other == NULL);
    GIVES(SAYSO_ERROR_VERSION, sayso_check_version(SAYSO_ABI_MAJOR + 1, 0));
    GIVES(SAYSO_ERROR_VERSION, sayso_check_version(SAYSO_ABI_MAJOR, SAYSO_ABI_MINOR + 1));
    for (sayso_status status = SAYSO_ERROR_BUG; status <= SAYSO_NONE; status++) {
        CHECK(strcmp(sayso_status_message(status), sayso_status_message(INT32_MIN)) != 0);
    }
}

static void count_release(void *count) { ++*(int *)count; }

static void bad_databases(stage it) {
    size_t length = 0;
    char *bytes = read_file("region.saydb", &length);
    sayso_database *database = NULL;
    sayso_mount mount = 0;
    int released = 0;
    GIVES(SAYSO_ERROR_NULL, sayso_database_open(bytes, length, 0, count_release, &released, NULL));
    GIVES(SAYSO_ERROR_INVALID, sayso_database_open(bytes, length, 4, count_release, &released, &database));
    GIVES(SAYSO_ERROR_DAMAGED, sayso_database_open(bytes, length - 1, 0, count_release, &released, &database));
    CHECK(released == 3 && database == NULL);

    OK(sayso_database_open(bytes, length, 0, count_release, &released, &database));
    OK(sayso_runtime_mount(it.runtime, database, &mount));
    sayso_database_close(database);
    CHECK(released == 3);
    OK(sayso_runtime_unmount(it.runtime, mount));
    CHECK(released == 4);

    memmove(bytes + 1, bytes, length);
    GIVES(SAYSO_ERROR_MISALIGNED, sayso_database_open(bytes + 1, length, 0, NULL, NULL, &database));
    OK(sayso_database_open(bytes + 1, length, SAYSO_OPEN_COPY, free, bytes, &database));
    sayso_database_close(database);
}

static struct {
    stage it;
    sayso_scratch *scratch;
    bool is_reading;
    int calls;
} inside;

static void call_back_in(void *user) {
    sayso_time now = 0;
    (void)user;
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_advance(inside.it.runtime, 1));
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_runtime_unmount(inside.it.runtime, inside.it.mount));
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_runtime_destroy(inside.it.runtime));
    GIVES(inside.is_reading ? SAYSO_OK : SAYSO_ERROR_IN_CALLBACK, sayso_runtime_now(inside.it.runtime, &now));
    if (inside.scratch != NULL) {
        GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_scratch_destroy(inside.scratch));
        GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_scratch_refresh(inside.it.runtime, inside.scratch));
    }
    inside.calls++;
}

static sayso_answer meddling_test(void *user, sayso_word name, const sayso_moment *moment) {
    sayso_buffer text;
    (void)name;
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_moment_explain(moment, NULL, 0, &text));
    call_back_in(user);
    return 12345;
}

static bool meddling_filter(void *user, sayso_rule rule) {
    call_back_in(user);
    return rule != 0;
}

static void meddling_sink(void *user, const void *bytes, size_t length) {
    (void)bytes, (void)length;
    call_back_in(user);
}

// Checks that `call` called back, where the callback's own checks ran.
#define CALLS_BACK(call) (inside.calls = 0, OK(call), CHECK(inside.calls > 0))

static void calls_from_callbacks(stage it) {
    const sayso_request request = ask(it, "Idle");
    const sayso_query query = query_of(it, "Hum");
    size_t length = 0;
    char *bytes = read_file("region.saydb", &length);
    sayso_database *database = NULL;
    sayso_outcome outcome;
    sayso_choice choice;
    sayso_buffer text;
    sayso_best best;
    sayso_host host;
    SAYSO_INIT(host);
    host.test = meddling_test;
    inside.it = it = set_stage();
    OK(sayso_runtime_set_host(it.runtime, &host));
    CALLS_BACK(sayso_raise(it.runtime, &request, &outcome));
    CHECK(outcome.kind == SAYSO_OUTCOME_SILENCE);
    CALLS_BACK(sayso_recording_start(it.runtime, meddling_sink, NULL));
    OK(sayso_recording_stop(it.runtime));

    inside.is_reading = true;
    CALLS_BACK(sayso_request_explain(it.runtime, &request, NULL, 0, &text));
    sayso_buffer_free(&text);
    OK(sayso_scratch_create(it.runtime, &inside.scratch));
    CALLS_BACK(sayso_preview_batch(it.runtime, inside.scratch, &request, 1, &choice));
    CALLS_BACK(sayso_match_in(it.runtime, inside.scratch, &query, meddling_filter, NULL, NULL, 0, &best));
    OK(sayso_scratch_destroy(inside.scratch));
    inside.scratch = NULL;

    inside.is_reading = false;
    OK(sayso_database_open(bytes, length, 0, call_back_in, NULL, &database));
    OK(sayso_runtime_mount(it.runtime, database, NULL));
    sayso_database_close(database);
    CALLS_BACK(sayso_runtime_destroy(it.runtime));
    free(bytes);
}

static void speaking_allocates_nothing(stage it) {
    const size_t before = seen.allocations;
    for (int i = 0; i < 200; i++) {
        const sayso_fact health = sayso_fact_number(key(it.runtime, "health"), (float)(i % 2));
        const sayso_query query = query_of(it, "OnHit");
        const sayso_request unknown_test = ask(it, "Idle");
        sayso_choice choice;
        sayso_field fields[3];
        sayso_best best;
        size_t count = 0;
        OK(sayso_facts_set(it.runtime, sayso_of_speaker(it.ilse), &health, 1));
        OK(sayso_match(it.runtime, &query, NULL, 0, &best));
        GIVES(SAYSO_NONE, sayso_preview(it.runtime, &unknown_test, &choice));
        const sayso_ticket ticket = say(it, "OnHit");
        const sayso_cue cue = next_cue(it, SAYSO_CUE_STARTED);
        OK(sayso_cue_payload(it.runtime, &cue, fields, 3, &count));
        OK(sayso_stimulate(it.runtime, word(it.runtime, "Bang"), &health, 1, &it.bram, 1));
        settle(it);
        GIVES(SAYSO_ERROR_STALE, sayso_line_end(it.runtime, ticket));
        GIVES(SAYSO_ERROR_NULL, sayso_raise(it.runtime, NULL, NULL));
    }
    CHECK(seen.allocations == before);
}

static void mounting_leaves_memory_flat(stage it) {
    const sayso_fact rain = sayso_fact_number(key(it.runtime, "rain"), 1);
    size_t after_first = 0;
    for (int cycle = 0; cycle < 10000; cycle++) {
        const sayso_mount region = mount_file(it.runtime, "region.saydb");
        OK(sayso_facts_set(it.runtime, sayso_of_region(region), &rain, 1));
        CHECK(say(it, "Arrive") != 0);
        OK(sayso_runtime_unmount(it.runtime, region));
        settle(it);
        after_first = cycle == 0 ? seen.bytes : after_first;
        CHECK(seen.bytes == after_first);
    }
}

// Refuses the first allocation of `call`, then the second, and so on until it succeeds.
#define SURVIVES_REFUSALS(call) SURVIVES_REFUSALS_FROM(1, call)
#define SURVIVES_REFUSALS_FROM(first, call)                                                        \
    for (size_t nth = (first), done = 0; !done; nth++) {                                           \
        seen.refuse_at = seen.allocations + nth;                                                   \
        const sayso_status status = (call);                                                        \
        done = seen.allocations < seen.refuse_at;                                                  \
        seen.refuse_at = 0;                                                                        \
        GIVES(done ? SAYSO_OK : SAYSO_ERROR_OUT_OF_MEMORY, status);                                \
    }

static void refused_memory(stage it) {
    size_t length = 0;
    char *bytes = read_file("region.saydb", &length);
    sayso_database *database = NULL;
    sayso_scratch *scratch = NULL;
    sayso_buffer save;
    sayso_buffer lost;
    say(it, "OnHit");
    // The first is the small block that the header excepts.
    SURVIVES_REFUSALS_FROM(2, sayso_database_open(bytes, length, 0, NULL, NULL, &database))
    sayso_database_close(database);
    OK(sayso_database_open(bytes, length, 0, free, bytes, &database));
    SURVIVES_REFUSALS(sayso_runtime_mount(it.runtime, database, NULL))
    SURVIVES_REFUSALS(sayso_scratch_create(it.runtime, &scratch))
    SURVIVES_REFUSALS(sayso_save(it.runtime, &save))
    SURVIVES_REFUSALS(sayso_load(it.runtime, save.data, save.length, NULL))
    SURVIVES_REFUSALS(sayso_load(it.runtime, save.data, save.length, &lost))
    SAME(lost.data, "");
    sayso_buffer_free(&lost);
    SAME(next_cue(it, SAYSO_CUE_STARTED).text, "Ow.");
    sayso_buffer_free(&save);
    sayso_buffer_free(&save);
    OK(sayso_scratch_destroy(scratch));
    sayso_database_close(database);
}

static void note_line(void *line, const sayso_diagnostic *diagnostic) {
    CHECK(diagnostic->is_error);
    SAME(diagnostic->code, "unknown-criterion");
    *(uint32_t *)line = diagnostic->location.line;
}

static void optional_features(stage it) {
    const char mistaken[] = "rule A {\n concept B\n criteria Nope\n line a \"A\"\n}";
    const char mod[] = "rule A {\n concept B\n criteria hits=0\n line a \"A\"\n remember hits+=1\n}";
    const char weighed[] = "rule C {\n concept B\n criteria health=1\n line c \"C\"\n}";
    const sayso_fact_weight weight = {"health", 2000};
    sayso_database *base = NULL;
    sayso_database *database = NULL;
    sayso_compile_options options;
    uint32_t line = 0;
    if ((sayso_features() & SAYSO_FEATURE_STANDARD) == 0) {
        GIVES(SAYSO_ERROR_UNSUPPORTED, sayso_database_open_file("rules.saydb", 0, &base));
    } else {
        GIVES(SAYSO_ERROR_FILE, sayso_database_open_file("absent.saydb", 0, &base));
        HOLDS(sayso_last_error(), "absent.saydb");
        GIVES(SAYSO_ERROR_FILE, sayso_database_open_file(".", SAYSO_OPEN_COPY, &base));
        GIVES(SAYSO_ERROR_DAMAGED, sayso_database_open_file("CMakeCache.txt", 0, &base));
        OK(sayso_database_open_file("rules.saydb", 0, &base));
    }
    SAYSO_INIT(options);
    options.user = &line;
    options.on_diagnostic = note_line;
    options.base = base;
    if ((sayso_features() & SAYSO_FEATURE_COMPILER) == 0) {
        GIVES(SAYSO_ERROR_UNSUPPORTED, sayso_compile_text("a.say", mod, strlen(mod), &options, &database));
    } else {
        GIVES(SAYSO_ERROR_COMPILE, sayso_compile_text("a.say", mistaken, strlen(mistaken), &options, &database));
        CHECK(line == 3);
        HOLDS(sayso_last_error(), "a.say:3:");
        GIVES(SAYSO_ERROR_UTF8, sayso_compile_text("a.say", "\xFF", 1, NULL, &database));
        GIVES(SAYSO_ERROR_COMPILE, sayso_compile_file("absent.say", NULL, &database));
        options.flags = SAYSO_COMPILE_STRIP_TEXT;
        OK(sayso_compile_text("a.say", mod, strlen(mod), &options, &database));
        OK(sayso_runtime_mount(it.runtime, database, NULL));
        say(it, "B");
        SAME(next_cue(it, SAYSO_CUE_STARTED).text, "");
        sayso_database_close(database);

        SAYSO_INIT(options);
        const char *const wild = "response G { speak g }\nrule W { concept wi*d required response G }";
        options.dialect = SAYSO_DIALECT_SOURCE2 + 1;
        GIVES(SAYSO_ERROR_INVALID, sayso_compile_text("a.txt", wild, strlen(wild), &options, &database));
        options.dialect = SAYSO_DIALECT_MAPBASE;
        OK(sayso_compile_text("a.txt", wild, strlen(wild), &options, &database));
        OK(sayso_runtime_mount(it.runtime, database, NULL));
        CHECK((sayso_features() & SAYSO_FEATURE_DIALECTS) != 0);
        say(it, "Wild");
        next_cue(it, SAYSO_CUE_STARTED);
        sayso_database_close(database);

        SAYSO_INIT(options);
        options.fact_weights = &weight;
        options.fact_weight_count = 1;
        OK(sayso_compile_text("a.say", weighed, strlen(weighed), &options, &database));
        GIVES(SAYSO_ERROR_FACT_WEIGHTS, sayso_runtime_mount(it.runtime, database, NULL));
    }
    sayso_database_close(database);
    sayso_database_close(base);
}

static void search_paths(stage it) {
    char here[] = __FILE__;
    const char *folders[] = {here, "absent"};
    sayso_compile_options options;
    sayso_database *database = NULL;
    (void)it;
    if ((sayso_features() & SAYSO_FEATURE_COMPILER) == 0) {
        return;
    }
    here[sizeof here - sizeof "guards.c"] = '\0';
    SAYSO_INIT(options);
    options.search_paths = folders;
    options.search_path_count = 2;
    GIVES(SAYSO_ERROR_COMPILE, sayso_compile_file("CROWDS.say", &options, &database));
    HOLDS(sayso_last_error(), "\"absent\" is not a folder");
    options.search_path_count = 1;
    OK(sayso_compile_file("CROWDS.say", &options, &database));
    sayso_database_close(database);
}

static void set_hooks(void) {
    sayso_hooks hooks = counting_hooks();
    sayso_runtime *runtime = NULL;
    if ((sayso_features() & SAYSO_FEATURE_STANDARD) == 0) {
        GIVES(SAYSO_ERROR_INVALID, sayso_runtime_create(NULL, &runtime));
    }
    hooks.deallocate = NULL;
    GIVES(SAYSO_ERROR_INVALID, sayso_set_hooks(&hooks));
    hooks = counting_hooks();
    OK(sayso_set_hooks(&hooks));
}

static void run(void (*test)(stage)) {
    const stage it = set_stage();
    test(it);
    OK(sayso_runtime_destroy(it.runtime));
}

int main(void) {
    void (*const tests[])(stage) = {
        null_pointers,        stale_handles,  short_arrays,      bad_values,
        bad_databases,        refused_memory, optional_features, speaking_allocates_nothing,
        calls_from_callbacks, search_paths,   mounting_leaves_memory_flat,
    };
    set_hooks();
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        run(tests[i]);
        CHECK(seen.bytes == 0);
    }
    return 0;
}
