// The calls of an open world: hearing, streaming, budgets, preloading, messages and crash logs.
#include "../harness.h"

enum { CROWD = 100 };

static sayso_runtime *runtime;
static sayso_speaker crowd[CROWD];
static int asked, depth, zones;

static sayso_answer is_in_sight(void *user, const sayso_pair *pair) {
    (void)user;
    asked++;
    return pair->listener_id == 51 ? SAYSO_NO : SAYSO_UNANSWERED;
}

static void begin_zone(void *user, const char *name) {
    (void)user;
    HOLDS(name, "sayso ");
    depth++;
}

static void end_zone(void *user, const char *name) {
    (void)user, (void)name;
    depth--, zones++;
}

static sayso_outcome raise_on(size_t who, const char *concept_name) {
    const sayso_request request = {crowd[who], word(runtime, concept_name), NULL, 0};
    sayso_outcome outcome;
    OK(sayso_raise(runtime, &request, &outcome));
    return outcome;
}

static stage as_stage(sayso_runtime *it) {
    const stage result = {it, 0, 0, 0};
    return result;
}

// They stand in a row, two apart, and earshot is three.
static void create(void) {
    sayso_config config;
    uint64_t promised = 0;
    SAYSO_INIT(config);
    OK(sayso_config_default(&config));
    config.speakers = CROWD;
    config.speaker_facts = 1;
    config.earshot = 3;
    OK(sayso_config_bytes(&config, NULL, 0, &promised));
    OK(sayso_runtime_create(&config, &runtime));
    CHECK(seen.bytes <= promised && promised < seen.bytes + 8192);
    mount_file(runtime, "world.saydb");
    for (size_t i = 0; i < CROWD; i++) {
        const float position[3] = {2 * (float)i, 0, 0};
        OK(sayso_speaker_add(runtime, i, word(runtime, "guard"), &crowd[i]));
        OK(sayso_speaker_set_position(runtime, crowd[i], position));
    }
    config.speakers = 0;
    GIVES(SAYSO_ERROR_INVALID, sayso_config_bytes(&config, NULL, 0, &promised));
}

static void hearing(void) {
    sayso_host host;
    sayso_speaker listeners[4];
    size_t count = 0;
    SAYSO_INIT(host);
    host.in_earshot = host.in_earshot_nearby = is_in_sight;
    GIVES(SAYSO_ERROR_INVALID, sayso_runtime_set_host(runtime, &host));
    host.in_earshot = NULL;
    OK(sayso_runtime_set_host(runtime, &host));
    OK(sayso_speaker_listeners(runtime, crowd[50], listeners, 4, &count));
    CHECK(asked == 2 && count == 1 && listeners[0] == crowd[49]);
    OK(sayso_runtime_set_host(runtime, NULL));
}

static void capacities(void) {
    const sayso_fact facts[] = {sayso_fact_number(key(runtime, "a"), 1), sayso_fact_number(key(runtime, "b"), 1),
                                sayso_fact_number(key(runtime, "c"), 1)};
    sayso_usage usage = {0};
    GIVES(SAYSO_ERROR_VERSION, sayso_runtime_usage(runtime, SAYSO_CAPACITY_SPEAKERS, &usage));
    SAYSO_INIT(usage);
    GIVES(SAYSO_ERROR_FULL, sayso_facts_set(runtime, sayso_of_speaker(crowd[0]), facts, 3));
    HOLDS(seen.logged, "`speaker_facts` is used up (3 are needed)");
    OK(sayso_facts_set(runtime, sayso_of_speaker(crowd[0]), facts, 1));
    OK(sayso_runtime_usage(runtime, SAYSO_CAPACITY_SPEAKER_FACTS, &usage));
    SAME(usage.name, "speaker_facts");
    CHECK(usage.capacity == 1 && usage.used == 1 && usage.peak == 1 && usage.needed == 3);
    OK(sayso_runtime_usage(runtime, SAYSO_CAPACITY_COUNT - 1, &usage));
    SAME(usage.name, "members");
    GIVES(SAYSO_ERROR_INVALID, sayso_runtime_usage(runtime, SAYSO_CAPACITY_COUNT, &usage));
}

static void voices_and_preloading(void) {
    uint64_t lines[4];
    size_t count = 0;
    sayso_line_info line;
    SAYSO_INIT(line);
    OK(sayso_voices_set_limit(runtime, 1));
    CHECK(raise_on(10, "Hum").kind == SAYSO_OUTCOME_SPOKEN && raise_on(20, "Hum").kind == SAYSO_OUTCOME_DROPPED);
    const sayso_ticket hail = raise_on(30, "Hail").ticket;
    CHECK(next_cue(as_stage(runtime), SAYSO_CUE_STOPPED).stop_reason == SAYSO_STOP_VOICE_STOLEN);
    CHECK(next_cue(as_stage(runtime), SAYSO_CUE_STARTED).priority == 3);
    OK(sayso_voices_set_limit(runtime, SAYSO_VOICES_AS_WRITTEN));
    OK(sayso_voices_set_limit_concept(runtime, word(runtime, "Hum"), 0));
    CHECK(raise_on(20, "Hum").kind == SAYSO_OUTCOME_DROPPED);
    OK(sayso_voices_set_limit_concept(runtime, word(runtime, "Hum"), SAYSO_VOICES_AS_WRITTEN));
    OK(sayso_voices_set_limit_around(runtime, crowd[31], 1));
    CHECK(raise_on(32, "Hum").kind == SAYSO_OUTCOME_DROPPED && raise_on(33, "Hum").kind == SAYSO_OUTCOME_SPOKEN);

    OK(sayso_line_list_after(runtime, hail, lines, 4, &count));
    OK(sayso_line_describe(runtime, lines[0], &line));
    CHECK(count == 1 && strcmp(line.name, "reply") == 0);
    OK(sayso_line_list_possible(runtime, 0, 0, word(runtime, "Hum"), NULL, 0, lines, 4, &count));
    CHECK(count == 1);
    GIVES(SAYSO_ERROR_SHORT_BUFFER, sayso_line_list_possible(runtime, 0, 0, 0, NULL, 0, lines, 2, &count));
    CHECK(count == 3);
}

static void messages(void) {
    char message[256];
    size_t length = 0, needed = 0;
    sayso_runtime *client = NULL;
    sayso_received received;
    OK(sayso_runtime_create(NULL, &client));
    const sayso_mount mount = mount_file(client, "world.saydb");
    const sayso_cue sent = next_cue(as_stage(runtime), SAYSO_CUE_STARTED);
    const size_t allocations = seen.allocations;
    GIVES(SAYSO_ERROR_SHORT_BUFFER, sayso_message_of_cue(runtime, 0, message, 8, &needed));
    OK(sayso_message_of_cue(runtime, 0, message, sizeof message, &length));
    OK(sayso_message_receive(client, message, length, &received));
    const sayso_cue cue = next_cue(as_stage(client), SAYSO_CUE_STARTED);
    CHECK(needed == length && !received.differs && cue.ticket == sent.ticket && cue.speaker_id == 33);
    SAME(cue.text, "Hm.");
    GIVES(SAYSO_ERROR_DAMAGED, sayso_message_receive(client, message, length - 1, NULL));

    OK(sayso_message_of_lines_in_progress(runtime, crowd[29], message, sizeof message, &length));
    OK(sayso_message_receive(client, message, length, NULL));
    SAME(next_cue(as_stage(client), SAYSO_CUE_STARTED).text, "Hail!");
    CHECK(seen.allocations == allocations);
    OK(sayso_runtime_unmount(client, mount));
    OK(sayso_message_receive(client, message, length, &received));
    CHECK(received.differs);
    OK(sayso_runtime_destroy(client));
    settle(as_stage(runtime));
}

static void streaming(void) {
    sayso_buffer save;
    sayso_snapshot *snapshot = NULL;
    sayso_mount mount = 0;
    size_t count = 9;
    GIVES(SAYSO_ERROR_INVALID, sayso_speaker_save(runtime, crowd[30], 8, &save));
    OK(sayso_speaker_save(runtime, crowd[30], 0, &save));
    OK(sayso_speaker_remove(runtime, crowd[30]));
    OK(sayso_speaker_load(runtime, save.data, save.length, &crowd[30]));
    CHECK(raise_on(30, "Hail").kind == SAYSO_OUTCOME_SILENCE);
    sayso_buffer_free(&save);

    OK(sayso_snapshot_create(runtime, SAYSO_SAVE_NO_FACTS, &snapshot));
    OK(sayso_mount_list(runtime, &mount, 1, &count));
    OK(sayso_mount_set_place(runtime, mount, word(runtime, "elsewhere")));
    CHECK(raise_on(1, "Hum").kind == SAYSO_OUTCOME_SILENCE);
    OK(sayso_snapshot_encode(snapshot, &save));
    sayso_snapshot_destroy(snapshot);
    OK(sayso_load(runtime, save.data, save.length, NULL));
    sayso_buffer_free(&save);
    CHECK(raise_on(1, "Hum").kind == SAYSO_OUTCOME_SPOKEN);
    OK(sayso_facts_list(runtime, sayso_of_speaker(crowd[0]), NULL, 0, &count));
    CHECK(count == 0);
}

static void crash_log(void) {
    const void *log = NULL;
    GIVES(SAYSO_ERROR_SHORT_BUFFER, sayso_recording_start_latest(runtime, 100, &log));
    HOLDS(seen.logged, "it needs ");
    OK(sayso_recording_start_latest(runtime, 1 << 15, &log));
    const size_t bytes = seen.bytes;
    for (size_t i = 0; i < 3000; i++) {
        raise_on(i % CROWD, "Hum");
        settle(as_stage(runtime));
    }
    CHECK(memcmp(log, "SAYSOLOG", 8) == 0 && seen.bytes < bytes + 4096);
}

int main(void) {
    sayso_hooks hooks = counting_hooks();
    hooks.begin_zone = begin_zone;
    GIVES(SAYSO_ERROR_INVALID, sayso_set_hooks(&hooks));
    hooks.end_zone = end_zone;
    OK(sayso_set_hooks(&hooks));
    create();
    hearing();
    capacities();
    voices_and_preloading();
    messages();
    streaming();
    crash_log();
    OK(sayso_runtime_destroy(runtime));
    CHECK(seen.bytes == 0 && depth == 0 && zones > 6000);
    return 0;
}
