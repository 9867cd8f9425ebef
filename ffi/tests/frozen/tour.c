// Calls each of the runtime's functions and checks what it gives. It is built against the header
// beside it, which is the first release's, and must link and pass with every later library.
#include "harness.h"

static void names(stage it) {
    sayso_runtime *runtime = it.runtime;
    uint32_t id = 0;
    uint32_t ids[64];
    size_t count = 0;
    const char *name = NULL;
    sayso_value value;
    OK(sayso_key_find(runtime, "HEALTH", &id));
    OK(sayso_key_name(runtime, id, &name));
    SAME(name, "health");
    OK(sayso_concept_keys(runtime, word(runtime, "OnHit"), ids, 64, &count));
    while (count > 0 && ids[count - 1] != id) {
        count--;
    }
    CHECK(count > 0);
    OK(sayso_word_find(runtime, "onhit", &id));
    OK(sayso_word_name(runtime, id, &name));
    SAME(name, "OnHit");
    GIVES(SAYSO_NONE, sayso_word_find(runtime, "nobody", &id));
    OK(sayso_concept_list(runtime, ids, 64, &count));
    CHECK(count == 5);
    OK(sayso_key_list(runtime, ids, 64, &count));
    OK(sayso_key_name(runtime, ids[count - 1], &name));
    OK(sayso_word_list(runtime, ids, 64, &count));
    CHECK(ids[count - 1] == word(runtime, "bram"));
    OK(sayso_value_parse(runtime, "2.5", &value));
    CHECK(sayso_value_number(value, 0) == 2.5F);
    OK(sayso_value_parse(runtime, "", &value));
    CHECK(sayso_value_is_missing(value));
}

static void speakers(stage it) {
    sayso_runtime *runtime = it.runtime;
    const float here[3] = {0, 0, 0};
    const float far_off[3] = {0, 0, 11};
    sayso_speaker found[3];
    size_t count = 0;
    uint64_t id = 0;
    bool answer = false;
    const char *name = NULL;
    OK(sayso_speaker_list(runtime, found, 3, &count));
    CHECK(count == 2 && found[1] == it.bram);
    OK(sayso_speaker_find(runtime, 2, found));
    OK(sayso_speaker_id(runtime, found[0], &id));
    CHECK(id == 2);

    OK(sayso_speaker_set_position(runtime, it.ilse, here));
    OK(sayso_speaker_set_position(runtime, it.bram, far_off));
    CHECK(sayso_speaker_is_heard(runtime, it.ilse, it.bram, &answer) == SAYSO_OK && !answer);
    OK(sayso_speaker_set_position(runtime, it.bram, NULL));
    CHECK(sayso_speaker_is_heard(runtime, it.ilse, it.bram, &answer) == SAYSO_OK && answer);
    OK(sayso_speaker_set_place(runtime, it.bram, word(runtime, "cellar")));
    CHECK(sayso_speaker_is_heard(runtime, it.ilse, it.bram, &answer) == SAYSO_OK && !answer);

    OK(sayso_speaker_set_known_as(runtime, it.ilse, 0, "a woman"));
    OK(sayso_speaker_known_as(runtime, it.ilse, it.bram, &name));
    SAME(name, "a woman");
    OK(sayso_speaker_set_parked(runtime, it.bram, true));
    CHECK(sayso_speaker_is_parked(runtime, it.bram, &answer) == SAYSO_OK && answer);
    say(it, "OnHit");
    OK(sayso_speaker_remove(runtime, it.ilse));
    CHECK(next_cue(it, SAYSO_CUE_STOPPED).stop_reason == SAYSO_STOP_SPEAKER_GONE);
}

static void facts_and_memory(stage it) {
    sayso_runtime *runtime = it.runtime;
    const sayso_owner ilse = sayso_of_speaker(it.ilse);
    const sayso_key hits = key(runtime, "hits");
    sayso_fact fact = sayso_fact_number(key(runtime, "health"), 0.1F);
    sayso_remembered memory;
    sayso_value value;
    size_t count = 0;
    OK(sayso_facts_set(runtime, ilse, &fact, 1));
    OK(sayso_facts_list(runtime, ilse, &fact, 1, &count));
    CHECK(count == 1 && sayso_value_number(fact.value, 0) == 0.1F);
    OK(sayso_facts_clear(runtime, ilse));

    OK(sayso_memory_set(runtime, ilse, sayso_fact_number(hits, 4), 3 * SAYSO_SECOND));
    OK(sayso_memory_list(runtime, ilse, &memory, 1, &count));
    CHECK(memory.fact.key == hits && memory.rule_id == 0 && memory.expires_at == 3 * SAYSO_SECOND);
    say(it, "OnHit");
    OK(sayso_memory_get(runtime, ilse, hits, &value));
    CHECK(sayso_value_number(value, 0) == 5);
    OK(sayso_memory_set(runtime, sayso_of_world(), sayso_fact_speaker(hits, it.bram), SAYSO_NEVER));
    OK(sayso_memory_get(runtime, sayso_of_world(), hits, &value));
    CHECK(sayso_value_speaker(value) == it.bram);
}

static void cues(stage it) {
    sayso_runtime *runtime = it.runtime;
    const sayso_fact attacker = sayso_fact_speaker(key(runtime, "attacker"), it.bram);
    const sayso_request request = {it.ilse, word(runtime, "OnHit"), &attacker, 1};
    sayso_outcome outcome;
    sayso_field fields[3];
    sayso_listener listener;
    sayso_line_info line;
    size_t count = 0;
    bool answer = false;
    OK(sayso_raise(runtime, &request, &outcome));
    const sayso_cue cue = next_cue(it, SAYSO_CUE_STARTED);
    CHECK(outcome.kind == SAYSO_OUTCOME_SPOKEN && cue.ticket == outcome.ticket);
    CHECK(cue.speaker == it.ilse && cue.speaker_id == 1 && cue.speaker_name == word(runtime, "ilse"));
    CHECK(cue.concept_id == request.concept_id && cue.duration == SAYSO_SECOND && cue.time == 0);
    SAME(cue.rule_name, "Ouch");
    SAME(cue.line_name, "ouch_01");
    SAME(cue.text, "Ow.");
    OK(sayso_cue_field(runtime, &cue, "sound", fields));
    SAME(fields[0].text, "ow.wav");
    GIVES(SAYSO_NONE, sayso_cue_field(runtime, &cue, "smell", fields));
    OK(sayso_cue_payload(runtime, &cue, fields, 3, &count));
    CHECK(count == 3 && fields[1].text == NULL && sayso_value_number(fields[1].value, 0) == 0.5F);
    CHECK(sayso_value_speaker(fields[2].value) == it.bram);
    OK(sayso_cue_listeners(runtime, &cue, &listener, 1, &count));
    CHECK(count == 1 && listener.speaker == it.bram && listener.speaker_id == 2);
    SAME(listener.knows_as, "ilse");
    CHECK(sayso_speaker_is_busy(runtime, it.ilse, &answer) == SAYSO_OK && answer);

    SAYSO_INIT(line);
    OK(sayso_line_describe(runtime, cue.line_id, &line));
    SAME(line.text, "Ow.");
    SAME(line.location.file, "rules.say");
    OK(sayso_line_payload(runtime, cue.line_id, fields, 3, &count));
    CHECK(sayso_value_is_missing(fields[2].value));
    OK(sayso_line_list(runtime, NULL, 0, &count));
    CHECK(count == 7);
    settle(it);
    CHECK(sayso_runtime_is_idle(runtime, &answer) == SAYSO_OK && answer);
}

static void line_reports(stage it) {
    sayso_status (*const reports[])(sayso_runtime *, sayso_ticket) = {sayso_line_end, sayso_line_cut, sayso_line_fail};
    const uint32_t reasons[] = {SAYSO_STOP_ENDED, SAYSO_STOP_CUT_BY_GAME, SAYSO_STOP_AUDIO_FAILED};
    sayso_time now = 0;
    for (size_t i = 0; i < 3; i++) {
        const sayso_ticket ticket = say(it, "OnHit");
        GIVES(SAYSO_ERROR_INVALID, sayso_line_report_point_of_no_return(it.runtime, ticket));
        OK(reports[i](it.runtime, ticket));
        CHECK(next_cue(it, SAYSO_CUE_STOPPED).stop_reason == reasons[i]);
        settle(it);
    }
    OK(sayso_runtime_now(it.runtime, &now));
    OK(sayso_line_set_duration(it.runtime, say(it, "OnHit"), 7));
    OK(sayso_advance(it.runtime, 10));
    CHECK(next_cue(it, SAYSO_CUE_STOPPED).time == now + 7);
}

static void previews(stage it) {
    const sayso_request requests[2] = {ask(it, "Hum"), ask(it, "Unheard")};
    sayso_choice one;
    sayso_choice both[2];
    sayso_outcome outcome;
    sayso_scratch *scratch = NULL;
    OK(sayso_preview(it.runtime, &requests[0], &one));
    OK(sayso_scratch_create(it.runtime, &scratch));
    OK(sayso_preview_batch(it.runtime, scratch, requests, 2, both));
    OK(sayso_scratch_destroy(scratch));
    CHECK(both[0].line_id == one.line_id && both[0].score == 1000 && both[0].is_free_to_speak == 1);
    CHECK(both[0].is_chosen == 1 && both[1].is_chosen == 0);
    OK(sayso_speak(it.runtime, &requests[1], &both[1], &outcome));
    CHECK(outcome.kind == SAYSO_OUTCOME_SILENCE);
    OK(sayso_speak(it.runtime, &requests[0], &both[0], &outcome));
    CHECK(next_cue(it, SAYSO_CUE_STARTED).rule_id == one.rule_id);
}

static bool is_not(void *banned, sayso_rule rule) { return rule != *(sayso_rule *)banned; }

static void matching(stage it) {
    sayso_runtime *runtime = it.runtime;
    const sayso_fact hurt = sayso_fact_number(key(runtime, "health"), 0.1F);
    const sayso_fact well = sayso_fact_number(hurt.key, 1);
    const sayso_layer layers[2] = {{&hurt, 1}, {&well, 1}};
    sayso_query query = query_of(it, "OnHit");
    sayso_rule winner = 0;
    sayso_rule other = 0;
    sayso_scored all[2];
    sayso_best best;
    sayso_rule_info info;
    sayso_scratch *scratch = NULL;
    sayso_simd level = 0;
    size_t count = 0;
    query.layers = layers;
    query.layer_count = 2;
    OK(sayso_match(runtime, &query, &winner, 1, &best));
    CHECK(best.count == 1 && best.score == 2000);
    SAYSO_INIT(info);
    OK(sayso_rule_describe(runtime, winner, &info));
    SAME(info.name, "NearlyDown");
    SAME(info.database, "rules");
    CHECK(sayso_rule_find(runtime, info.id, &other) == SAYSO_OK && other == winner);
    OK(sayso_match_all(runtime, &query, all, 2, &count));
    CHECK(count == 2 && all[0].score + all[1].score == 3000);
    CHECK(sayso_rule_list(runtime, NULL, 0, &count) == SAYSO_OK && count == 7);

    OK(sayso_runtime_set_simd(runtime, SAYSO_SIMD_SCALAR));
    CHECK(sayso_runtime_simd(runtime, &level) == SAYSO_OK && level == SAYSO_SIMD_SCALAR);
    OK(sayso_scratch_create(runtime, &scratch));
    OK(sayso_scratch_refresh(runtime, scratch));
    OK(sayso_match_in(runtime, scratch, &query, is_not, &winner, &other, 1, &best));
    CHECK(best.score == 1000 && other != winner);
    query.facts = &well;
    query.fact_count = 1;
    OK(sayso_match_in(runtime, scratch, &query, NULL, NULL, &winner, 1, &best));
    CHECK(winner == other);
    OK(sayso_scratch_destroy(scratch));
}

static void scenes(stage it) {
    sayso_runtime *runtime = it.runtime;
    const sayso_speaker both[2] = {it.ilse, it.bram};
    const sayso_word office = word(runtime, "Office");
    sayso_conversation call = 0;
    sayso_membership membership;
    size_t count = 0;
    OK(sayso_scene_open(runtime, office));
    OK(sayso_conversation_begin(runtime, word(runtime, "Call"), both, 2, office, &call));
    OK(sayso_speaker_conversations(runtime, it.bram, &membership, 1, &count));
    CHECK(count == 1 && membership.conversation == call && membership.name == word(runtime, "Call"));
    OK(sayso_scene_close(runtime, office));
    GIVES(SAYSO_ERROR_STALE, sayso_conversation_end(runtime, call));

    OK(sayso_stimulate(runtime, word(runtime, "Bang"), NULL, 0, &both[1], 1));
    OK(sayso_advance(runtime, SAYSO_SECOND));
    OK(sayso_speaker_report_safe_moment(runtime, it.bram));
    OK(sayso_advance(runtime, 1));
    CHECK(next_cue(it, SAYSO_CUE_STARTED).speaker == it.bram);
    OK(sayso_speaker_abandon_talk(runtime, it.bram));
}

static sayso_answer sees_by_day(void *user, sayso_word test, const sayso_moment *moment) {
    const char *name = NULL;
    sayso_key daylight = 0;
    sayso_value value;
    sayso_moment_info info;
    SAYSO_INIT(info);
    OK(sayso_moment_describe(moment, &info));
    CHECK(info.speaker_id == 1 && user != NULL);
    OK(sayso_moment_word_name(moment, test, &name));
    SAME(name, "CanSee");
    OK(sayso_moment_key_find(moment, "daylight", &daylight));
    OK(sayso_moment_fact(moment, daylight, &value));
    return sayso_value_number(value, 0) > 0 ? SAYSO_YES : SAYSO_NO;
}

static sayso_answer deaf(void *user, const sayso_pair *pair) {
    CHECK(user != NULL && pair->speaker != pair->listener);
    CHECK(pair->speaker_id != 0 && pair->listener_id != 0 && pair->speaker_id != pair->listener_id);
    return SAYSO_NO;
}

static void trace(void *traced, const sayso_moment *moment, sayso_outcome outcome) {
    sayso_buffer text;
    OK(sayso_moment_explain(moment, NULL, 1, &text));
    HOLDS(text.data, "Wave");
    sayso_buffer_free(&text);
    OK(sayso_moment_dump_facts(moment, &text));
    HOLDS(text.data, "daylight");
    sayso_buffer_free(&text);
    *(int *)traced += outcome.kind == SAYSO_OUTCOME_SPOKEN;
}

static void callbacks(stage it) {
    const sayso_fact day = sayso_fact_number(key(it.runtime, "daylight"), 1);
    int traced = 0;
    bool heard = true;
    sayso_host host;
    CHECK(say(it, "Idle") == 0);
    HOLDS(seen.logged, "CanSee");
    SAYSO_INIT(host);
    host.user = &traced;
    host.test = sees_by_day;
    host.in_earshot = deaf;
    host.trace = trace;
    OK(sayso_runtime_set_host(it.runtime, &host));
    CHECK(say(it, "Idle") == 0);
    OK(sayso_facts_set(it.runtime, sayso_of_world(), &day, 1));
    OK(sayso_runtime_set_tracing(it.runtime, true));
    CHECK(say(it, "Idle") != 0 && traced == 1);
    CHECK(sayso_speaker_is_heard(it.runtime, it.ilse, it.bram, &heard) == SAYSO_OK && !heard);
}

static void explaining(stage it) {
    const sayso_request request = ask(it, "OnHit");
    const sayso_query query = query_of(it, "OnHit");
    sayso_buffer text[4];
    OK(sayso_request_explain(it.runtime, &request, NULL, 3, &text[0]));
    HOLDS(text[0].data, "Ouch");
    OK(sayso_query_explain(it.runtime, &query, "NearlyDown", 0, &text[1]));
    HOLDS(text[1].data, "health");
    OK(sayso_query_dump_facts(it.runtime, &query, &text[2]));
    HOLDS(text[2].data, "OnHit");
    GIVES(SAYSO_NONE, sayso_query_explain(it.runtime, &query, "NoSuchRule", 0, &text[3]));
    OK(sayso_runtime_mount_notices(it.runtime, &text[3]));
    for (size_t i = 0; i < 4; i++) {
        CHECK(strlen(text[i].data) == text[i].length);
        sayso_buffer_free(&text[i]);
    }
}

static void regions(stage it) {
    sayso_runtime *runtime = it.runtime;
    const sayso_fact rain = sayso_fact_number(key(runtime, "rain"), 1);
    sayso_mount region = mount_file(runtime, "region.saydb");
    sayso_database *copy = NULL;
    sayso_database_info mounted;
    sayso_database_info copied;
    sayso_buffer save;
    size_t count = 0;
    CHECK(sayso_mount_list(runtime, NULL, 0, &count) == SAYSO_OK && count == 2);
    OK(sayso_facts_set(runtime, sayso_of_region(region), &rain, 1));
    OK(sayso_region_save(runtime, region, &save));
    OK(sayso_runtime_unmount(runtime, region));
    region = mount_file(runtime, "region.saydb");
    CHECK(say(it, "Arrive") == 0);
    OK(sayso_region_load(runtime, region, save.data, save.length));
    sayso_buffer_free(&save);

    SAYSO_INIT(mounted);
    SAYSO_INIT(copied);
    OK(sayso_mount_describe(runtime, region, &mounted));
    OK(sayso_database_open(mounted.bytes, mounted.length, SAYSO_OPEN_COPY | SAYSO_OPEN_TRUSTED, NULL, NULL, &copy));
    OK(sayso_database_describe(copy, &copied));
    CHECK(copied.checksum == mounted.checksum && copied.bytes != mounted.bytes);
    SAME(copied.name, "region");
    OK(sayso_runtime_reload(runtime, region, copy));
    sayso_database_close(copy);
    CHECK(say(it, "Arrive") != 0);
}

static void count_bytes(void *total, const void *bytes, size_t length) {
    CHECK(bytes != NULL);
    *(size_t *)total += length;
}

static void saves(stage it) {
    sayso_runtime *runtime = it.runtime;
    const sayso_ticket ticket = say(it, "OnHit");
    sayso_buffer save;
    sayso_buffer lost;
    sayso_cue cue;
    sayso_config config;
    size_t logged = 0;
    OK(sayso_save(runtime, &save));
    OK(sayso_recording_start(runtime, count_bytes, &logged));
    settle(it);
    OK(sayso_recording_stop(runtime));
    CHECK(logged > save.length);

    SAYSO_INIT(cue);
    GIVES(SAYSO_NONE, sayso_speaker_current_line(runtime, it.ilse, &cue));
    OK(sayso_load(runtime, save.data, save.length, NULL));
    CHECK(sayso_speaker_current_line(runtime, it.ilse, &cue) == SAYSO_OK && cue.ticket == ticket);
    OK(sayso_runtime_unmount(runtime, it.mount));
    OK(sayso_load(runtime, save.data, save.length, &lost));
    HOLDS(lost.data, "Ouch");
    sayso_buffer_free(&lost);
    sayso_buffer_free(&save);
    SAYSO_INIT(config);
    CHECK(sayso_runtime_config(runtime, &config) == SAYSO_OK && config.listeners == 64);
}

int main(void) {
    void (*const stops[])(stage) = {names,  speakers,  facts_and_memory, cues,    line_reports, previews, matching,
                                    scenes, callbacks, explaining,       regions, saves};
    const sayso_hooks hooks = counting_hooks();
    OK(sayso_check_version(SAYSO_ABI_MAJOR, SAYSO_ABI_MINOR));
    OK(sayso_set_hooks(&hooks));
    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++) {
        const stage it = set_stage();
        stops[i](it);
        OK(sayso_runtime_destroy(it.runtime));
        CHECK(seen.bytes == 0);
    }
    printf("sayso %s passed the tour\n", sayso_version());
    return 0;
}
