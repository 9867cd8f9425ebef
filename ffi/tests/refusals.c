// Refuses each allocation of each call in turn. The call must say so, change nothing and leak
// nothing, and made again it must give what it would have given. To cover a call, add a row.
//
//   refusals [ROW]    Naming a row runs it alone.
#include "frozen/harness.h"

// All that a row may use or make. Each trial has a new one.
typedef struct world {
    sayso_runtime *runtime, *created;
    sayso_database *base, *mod, *weights, *opened;
    sayso_mount mount;
    sayso_speaker ilse;
    sayso_request hit;
    sayso_query query;
    sayso_scratch *scratch;
    sayso_snapshot *snapshot;
    sayso_buffer input, output;
    // Results that are not text.
    uint64_t digest;
    sayso_status in_trace;
} world;

static char *file_bytes;
static size_t file_length;

// Memory that has run out tends to stay so.
static bool keeps_refusing;

static void *refusing_allocate(void *user, size_t size, size_t alignment) {
    if (keeps_refusing && seen.refuse_at != 0 && seen.allocations >= seen.refuse_at) {
        return NULL;
    }
    return on_allocate(user, size, alignment);
}

static uint64_t hash(uint64_t digest, const void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U + 1;
    }
    return digest;
}

static uint64_t state_of(const world *it) {
    sayso_buffer save;
    OK(sayso_save(it->runtime, &save));
    const uint64_t digest = hash(0, save.data, save.length);
    sayso_buffer_free(&save);
    return digest;
}

static sayso_database *open_database(const char *path) {
    size_t length = 0;
    char *bytes = read_file(path, &length);
    sayso_database *database = NULL;
    OK(sayso_database_open(bytes, length, 0, free, bytes, &database));
    return database;
}

static sayso_config small_config(void) {
    sayso_config config;
    SAYSO_INIT(config);
    OK(sayso_config_default(&config));
    config.speakers = 2;
    config.marks = config.used_lines = config.pending = config.cues = 16;
    // So few that the story's names make the tables grow.
    config.names = 8;
    config.when_full = SAYSO_WHEN_FULL_STEP_ASIDE;
    return config;
}

static void start_runtime(world *it) {
    const sayso_config config = small_config();
    OK(sayso_runtime_destroy(it->runtime));
    OK(sayso_runtime_create(&config, &it->runtime));
}

// Ilse is in the middle of a line, which has spent a rule and written to memory.
static void begin(world *it) {
    memset(it, 0, sizeof *it);
    it->base = open_database("refusals.saydb");
    it->mod = open_database("refusals_mod.saydb");
    it->weights = open_database("refusals_weights.saydb");
    start_runtime(it);
    OK(sayso_runtime_mount(it->runtime, it->base, &it->mount));
    OK(sayso_speaker_add(it->runtime, 1, word(it->runtime, "ilse"), &it->ilse));
    const sayso_fact health = sayso_fact_number(key(it->runtime, "health"), 0.75F);
    OK(sayso_facts_set(it->runtime, sayso_of_speaker(it->ilse), &health, 1));
    OK(sayso_facts_set(it->runtime, sayso_of_region(it->mount), &health, 1));
    it->hit = (sayso_request){it->ilse, word(it->runtime, "OnHit"), NULL, 0};
    OK(sayso_raise(it->runtime, &it->hit, NULL));
    SAYSO_INIT(it->query);
    it->query.concept_id = it->hit.concept_id;
    it->query.speaker = it->ilse;
}

static void end(world *it) {
    sayso_buffer_free(&it->input);
    sayso_buffer_free(&it->output);
    sayso_snapshot_destroy(it->snapshot);
    OK(sayso_scratch_destroy(it->scratch));
    OK(sayso_runtime_destroy(it->runtime));
    OK(sayso_runtime_destroy(it->created));
    sayso_database_close(it->base);
    sayso_database_close(it->mod);
    sayso_database_close(it->weights);
    sayso_database_close(it->opened);
    CHECK(seen.bytes == 0);
}

// ==== The calls ====

static void count_release(void *user) {
    ++*(int *)user;
}

static sayso_status open_with(world *it, uint32_t flags) {
    static int releases;
    releases = 0;
    const sayso_status status =
        sayso_database_open(file_bytes, file_length, flags, count_release, &releases, &it->opened);
    CHECK(releases == (status != SAYSO_OK || flags == SAYSO_OPEN_COPY));
    return status;
}

static sayso_status open_in_place(world *it) {
    return open_with(it, 0);
}

static sayso_status open_copy(world *it) {
    return open_with(it, SAYSO_OPEN_COPY);
}

#ifndef _WIN32
static sayso_status map_file(world *it) {
    return sayso_database_open_file("refusals.saydb", 0, &it->opened);
}

static sayso_status copy_file(world *it) {
    return sayso_database_open_file("refusals.saydb", SAYSO_OPEN_COPY, &it->opened);
}

static sayso_status open_no_file(world *it) {
    return sayso_database_open_file("absent.saydb", 0, &it->opened);
}

static sayso_status open_folder(world *it) {
    return sayso_database_open_file(".", 0, &it->opened);
}
#endif

static sayso_status create(world *it) {
    const sayso_config config = small_config();
    return sayso_runtime_create(&config, &it->created);
}

static sayso_status mount_mod(world *it) {
    return sayso_runtime_mount(it->runtime, it->mod, NULL);
}

static sayso_status mount_weights(world *it) {
    return sayso_runtime_mount(it->runtime, it->weights, NULL);
}

static sayso_status reload(world *it) {
    return sayso_runtime_reload(it->runtime, it->mount, it->mod);
}

static sayso_status mount_notices(world *it) {
    return sayso_runtime_mount_notices(it->runtime, &it->output);
}

static sayso_status concept_keys(world *it) {
    sayso_key keys[16] = {0};
    size_t count = 0;
    const sayso_status status = sayso_concept_keys(it->runtime, it->hit.concept_id, keys, 16, &count);
    it->digest = hash(count, keys, sizeof keys);
    return status;
}

static sayso_status create_scratch(world *it) {
    return sayso_scratch_create(it->runtime, &it->scratch);
}

static sayso_status refresh_scratch(world *it) {
    return sayso_scratch_refresh(it->runtime, it->scratch);
}

static void explain_in_trace(void *user, const sayso_moment *moment, sayso_outcome outcome) {
    world *it = user;
    (void)outcome;
    it->in_trace = sayso_moment_dump_facts(moment, &it->output);
    if (it->in_trace == SAYSO_OK) {
        it->digest = hash(0, it->output.data, it->output.length);
        sayso_buffer_free(&it->output);
        it->in_trace = sayso_moment_explain(moment, NULL, 5, &it->output);
    }
}

static sayso_status set_host(world *it) {
    sayso_host host;
    SAYSO_INIT(host);
    host.user = it;
    host.trace = explain_in_trace;
    return sayso_runtime_set_host(it->runtime, &host);
}

// The load takes the raise back.
static sayso_status trace(world *it) {
    OK(sayso_raise(it->runtime, &it->hit, NULL));
    const size_t refuse_at = seen.refuse_at;
    const size_t allocations = seen.allocations;
    seen.refuse_at = 0;
    OK(sayso_load(it->runtime, it->input.data, it->input.length, NULL));
    seen.refuse_at = refuse_at;
    seen.allocations = allocations;
    return it->in_trace;
}

static sayso_status save(world *it) {
    return sayso_save(it->runtime, &it->output);
}

static sayso_status load(world *it) {
    return sayso_load(it->runtime, it->input.data, it->input.length, &it->output);
}

static sayso_status save_region(world *it) {
    return sayso_region_save(it->runtime, it->mount, &it->output);
}

static sayso_status load_region(world *it) {
    return sayso_region_load(it->runtime, it->mount, it->input.data, it->input.length);
}

static void ignore_log(void *user, const void *bytes, size_t length) {
    (void)user, (void)bytes, (void)length;
}

static sayso_status record_latest(world *it) {
    const void *log = NULL;
    return sayso_recording_start_latest(it->runtime, 4096, &log);
}

// Enough calls to start each half of the buffer afresh.
static sayso_status fill_latest(world *it) {
    for (int i = 0; i < 800; i++) {
        OK(sayso_advance(it->runtime, 1));
    }
    return SAYSO_OK;
}

static sayso_status take_snapshot(world *it) {
    return sayso_snapshot_create(it->runtime, 0, &it->snapshot);
}

static sayso_status encode_snapshot(world *it) {
    return sayso_snapshot_encode(it->snapshot, &it->output);
}

static sayso_status save_speaker(world *it) {
    return sayso_speaker_save(it->runtime, it->ilse, 0, &it->output);
}

static sayso_status stream_out(world *it) {
    return sayso_speaker_save(it->runtime, it->ilse, 0, &it->input);
}

static sayso_status load_speaker(world *it) {
    return sayso_speaker_load(it->runtime, it->input.data, it->input.length, &it->ilse);
}

static sayso_status find_lines(world *it) {
    size_t count = 0;
    const sayso_status status = sayso_line_list_possible(it->runtime, 0, 0, it->hit.concept_id, NULL, 0, NULL, 0, &count);
    it->digest = count;
    return status;
}

static sayso_status size_config(world *it) {
    const sayso_database *databases[] = {it->base, it->mod};
    return sayso_config_bytes(NULL, databases, 2, &it->digest);
}

static sayso_status start_recording(world *it) {
    return sayso_recording_start(it->runtime, ignore_log, NULL);
}

static sayso_status raise_hit(world *it) {
    return sayso_raise(it->runtime, &it->hit, NULL);
}

static sayso_status explain_request(world *it) {
    return sayso_request_explain(it->runtime, &it->hit, NULL, 5, &it->output);
}

static sayso_status explain_rule(world *it) {
    return sayso_request_explain(it->runtime, &it->hit, "Grunt", 0, &it->output);
}

static sayso_status explain_query(world *it) {
    return sayso_query_explain(it->runtime, &it->query, NULL, 5, &it->output);
}

static sayso_status dump_facts(world *it) {
    return sayso_query_dump_facts(it->runtime, &it->query, &it->output);
}

static sayso_status sync_story(world *it) {
    return sayso_story_sync(it->runtime);
}

static sayso_status talk_to_cook(world *it) {
    const sayso_fact with = sayso_fact_word(key(it->runtime, "with"), word(it->runtime, "cook"));
    return sayso_story_event(it->runtime, word(it->runtime, "Talked"), &with, 1, it->ilse);
}

static sayso_status update_story(world *it) {
    return sayso_story_update(it->runtime);
}

static sayso_status explain_quest(world *it) {
    return sayso_quest_explain(it->runtime, "Rats", &it->output);
}

static sayso_status direct(world *it, size_t link_count, const char *cache_kind) {
    const sayso_area areas[] = {{0, 0, 1}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}, {4, 0, 0}};
    const sayso_link links[] = {{0, 1, 99}, {1, 2, 99}, {2, 3, 99}, {3, 4, 99}};
    const sayso_cache cache = {70, 3, word(it->runtime, cache_kind)};
    const uint64_t players[] = {1, 2};
    sayso_level level;
    SAYSO_INIT(level);
    level.exit = 4;
    level.areas = areas;
    level.area_count = 5;
    level.links = links;
    level.link_count = link_count;
    level.caches = &cache;
    level.cache_count = 1;
    return sayso_director_start(it->runtime, &level, players, 2, 5);
}

static sayso_status start_director(world *it) {
    return direct(it, 4, "Items");
}

static sayso_status start_disconnected(world *it) {
    return direct(it, 3, "Items");
}

static sayso_status start_with_stray_cache(world *it) {
    return direct(it, 4, "ilse");
}

// ==== What comes before a call ====

static sayso_status keep_save(world *it) {
    return sayso_save(it->runtime, &it->input);
}

static sayso_status keep_region(world *it) {
    OK(sayso_region_save(it->runtime, it->mount, &it->input));
    return sayso_facts_clear(it->runtime, sayso_of_region(it->mount));
}

static sayso_status let_time_pass(world *it) {
    return sayso_advance(it->runtime, SAYSO_SECOND);
}

static sayso_status unmount(world *it) {
    return sayso_runtime_unmount(it->runtime, it->mount);
}

static sayso_status start_tracing(world *it) {
    OK(set_host(it));
    return sayso_runtime_set_tracing(it->runtime, true);
}

// A quest is under way, and the director has dealt a card.
static sayso_status play_story(world *it) {
    const uint32_t in_sight = 1;
    OK(sync_story(it));
    OK(talk_to_cook(it));
    OK(start_director(it));
    OK(sayso_director_report(it->runtime, 1, SAYSO_PLAYER_MOVED, 4, 0));
    OK(sayso_director_report(it->runtime, 2, SAYSO_PLAYER_MOVED, 3, 0));
    OK(sayso_director_set_in_sight(it->runtime, &in_sight, 1));
    return update_story(it);
}

// A runtime that has had no story call.
static sayso_status restart(world *it) {
    start_runtime(it);
    return sayso_runtime_mount(it->runtime, it->base, &it->mount);
}

static sayso_status load_quietly(world *it) {
    return sayso_load(it->runtime, it->input.data, it->input.length, NULL);
}

// ==== The table ====

typedef sayso_status (*step)(world *);

typedef struct table_row {
    const char *name;
    step call;
    step before[5];
    // The `SAYSO_FEATURE_` bits that it needs.
    uint32_t needs;
    // What the call gives when nothing is refused. An error may also be given in fewer words.
    sayso_status gives;
    // The call allocates only in the console flavour.
    bool is_console_only;
    // It is known to fail, so it runs only when named.
    // The call stands, and the log ends with a notice.
    bool is_recorded;
} table_row;

#define FILES .needs = SAYSO_FEATURE_STANDARD
#define STORY .needs = SAYSO_FEATURE_STORY
#define ROW(name_, ...) {.name = (name_), .call = __VA_ARGS__}

static const table_row rows[] = {
    ROW("open", open_in_place),
    ROW("open a copy", open_copy),
#ifndef _WIN32 // There the copy of a path cannot be refused, as the header says.
    ROW("map a file", map_file, FILES),
    ROW("copy a file", copy_file, FILES),
    ROW("open a missing file", open_no_file, FILES, .gives = SAYSO_ERROR_FILE),
    ROW("open a folder", open_folder, FILES, .gives = SAYSO_ERROR_FILE),
#endif
    ROW("create", create),
    ROW("mount", mount_mod),
    ROW("mount other weights", mount_weights, .gives = SAYSO_ERROR_FACT_WEIGHTS),
    ROW("reload", reload),
    ROW("mount notices", mount_notices, .before = {mount_mod}),
    ROW("concept keys", concept_keys, .before = {mount_mod}),
    ROW("create a scratch", create_scratch),
    ROW("refresh a scratch", refresh_scratch, .before = {create_scratch, mount_mod}),
    ROW("set the host", set_host),
    ROW("save", save),
    ROW("load", load, .before = {keep_save, let_time_pass}),
    ROW("load with losses", load, .before = {keep_save, unmount}),
    ROW("save a region", save_region),
    ROW("load a region", load_region, .before = {keep_region}),
    ROW("start recording", start_recording),
    ROW("raise while recording", raise_hit, .before = {start_recording}, .is_recorded = true),
    ROW("mount while recording", mount_mod, .before = {start_recording}, .is_recorded = true),
    ROW("load while recording", load, .before = {keep_save, start_recording}, .is_recorded = true),
    ROW("keep the latest calls", record_latest),
    ROW("fill the latest calls", fill_latest, .before = {record_latest}, .is_recorded = true),
    ROW("take a snapshot", take_snapshot),
    ROW("encode a snapshot", encode_snapshot, .before = {take_snapshot}),
    ROW("save a speaker", save_speaker),
    ROW("load a speaker", load_speaker, .before = {stream_out, restart}),
    ROW("find lines", find_lines),
    ROW("size a config", size_config),
    ROW("explain a request", explain_request, .before = {mount_mod}),
    ROW("explain a rule", explain_rule),
    ROW("explain a query", explain_query),
    ROW("dump facts", dump_facts),
    ROW("dump and explain in a trace", trace, .before = {keep_save, start_tracing}),
    ROW("start the story", sync_story, STORY),
    ROW("sync after a mount", sync_story, STORY, .before = {play_story, mount_mod}),
    ROW("sync after an unmount", sync_story, STORY, .before = {play_story, unmount}),
    ROW("sync with unmounted quests", sync_story, STORY, .before = {play_story, unmount, sync_story, mount_mod}),
    ROW("event after a mount", talk_to_cook, STORY, .before = {sync_story, mount_mod}),
    ROW("update after a mount", update_story, STORY, .before = {play_story, mount_mod}),
    ROW("explain a quest", explain_quest, STORY, .before = {play_story}),
    ROW("start the director", start_director, STORY, .before = {sync_story}),
    ROW("start a broken level", start_disconnected, STORY, .before = {sync_story}, .gives = SAYSO_ERROR_INVALID),
    ROW("start a stray cache", start_with_stray_cache, STORY, .before = {sync_story}, .gives = SAYSO_ERROR_INVALID),
    ROW("save a story", save, STORY, .before = {play_story}),
    ROW("load a story", load, STORY, .before = {play_story, keep_save, let_time_pass}),
    ROW("load a story with losses", load, STORY, .before = {play_story, keep_save, reload}),
    ROW("load before a story call", load, STORY, .before = {play_story, keep_save, restart}),
    ROW("save before a story call", save, STORY, .before = {play_story, keep_save, restart, load_quietly}),
    ROW("first update after a load", update_story, STORY, .before = {play_story, keep_save, restart, load_quietly},
        .is_console_only = true),
    ROW("first read after a load", explain_quest, STORY, .before = {play_story, keep_save, restart, load_quietly}),
};

typedef struct result {
    uint64_t state, output;
    bool was_refused;
} result;

// Refuses the call's `nth` allocation, or with 0 none.
static result trial(const table_row *row, size_t nth, const result *expected) {
    world it;
    begin(&it);
    for (size_t i = 0; i < sizeof row->before / sizeof *row->before && row->before[i]; i++) {
        OK(row->before[i](&it));
    }
    const uint64_t before = state_of(&it);
    seen.logged[0] = 0;
    seen.refuse_at = nth == 0 ? 0 : seen.allocations + nth;
    sayso_status status = row->call(&it);
    const bool was_refused = nth != 0 && seen.allocations >= seen.refuse_at;
    seen.refuse_at = 0;

    // A load stands though its report is cut short.
    const bool is_cut_short = was_refused && status == SAYSO_OK;
    if (is_cut_short && row->is_recorded && strstr(seen.logged, "recording has stopped")) {
        HOLDS(seen.logged, "out of memory");
    } else if (is_cut_short) {
        CHECK(it.output.data != NULL);
        HOLDS(it.output.data, "no memory to list");
    } else if (was_refused) {
        CHECK(status == SAYSO_ERROR_OUT_OF_MEMORY || status == row->gives);
        CHECK(state_of(&it) == before && it.output.data == NULL);
        status = row->call(&it);
    }
    GIVES(row->gives, status);
    const result got = {state_of(&it), hash(it.digest, it.output.data, it.output.length), was_refused};
    CHECK(!expected || got.state == expected->state);
    CHECK(!expected || got.output == expected->output || is_cut_short);
    end(&it);
    return got;
}

static void sweep(const table_row *row) {
    printf("%-32s", row->name);
    CHECK(fflush(stdout) == 0);
    const result expected = trial(row, 0, NULL);
    size_t refused = 0;
    for (int mode = 0; mode < 2; mode++) {
        keeps_refusing = mode == 1;
        for (refused = 0; trial(row, refused + 1, &expected).was_refused; refused++) {
        }
    }
    printf("%zu allocations\n", refused);
    CHECK(refused > 0);
}

int main(int count, char **arguments) {
    const uint32_t features = sayso_features();
    sayso_hooks hooks = counting_hooks();
    hooks.allocate = refusing_allocate;
    OK(sayso_set_hooks(&hooks));
    file_bytes = read_file("refusals.saydb", &file_length);
    size_t swept = 0;
    for (const table_row *row = rows; row < rows + sizeof rows / sizeof *rows; row++) {
        const bool is_wanted = count == 1 || strcmp(arguments[1], row->name) == 0;
        const bool applies = !row->is_console_only || (features & SAYSO_FEATURE_STANDARD) == 0;
        if (is_wanted && applies && (features & row->needs) == row->needs) {
            sweep(row);
            swept++;
        }
    }
    free(file_bytes);
    CHECK(swept > 0);
    return 0;
}
