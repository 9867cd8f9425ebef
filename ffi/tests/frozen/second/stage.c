// Group behaviours through the C interface, or their refusal by a build without them.
#include "../harness.h"

static sayso_stage_cue next(stage it, uint32_t kind) {
    sayso_stage_cue cue;
    SAYSO_INIT(cue);
    do {
        OK(sayso_stage_poll(it.runtime, &cue));
    } while (cue.kind != kind);
    return cue;
}

static stage set_up(void) {
    stage it = {0};
    OK(sayso_runtime_create(NULL, &it.runtime));
    mount_file(it.runtime, "stage.saydb");
    return it;
}

static void refuses(stage it, const sayso_speaker *cast) {
    sayso_stage_config config;
    sayso_performance performance = 1;
    GIVES(SAYSO_ERROR_INVALID, sayso_stage_update(it.runtime));
    HOLDS(seen.logged, "sayso_stage_start");
    SAYSO_INIT(config);
    OK(sayso_stage_config_default(&config));
    CHECK(config.performances == 16 && config.cues == 256);
    config.performances = 5000;
    GIVES(SAYSO_ERROR_INVALID, sayso_stage_start(it.runtime, &config));
    OK(sayso_stage_start(it.runtime, NULL));
    GIVES(SAYSO_ERROR_INVALID, sayso_stage_start(it.runtime, NULL));
    GIVES(SAYSO_ERROR_INVALID, sayso_performance_start(it.runtime, "Solo", cast, 2, &performance));
    GIVES(SAYSO_ERROR_INVALID, sayso_performance_start(it.runtime, "Duet", cast, 1, &performance));
    CHECK(performance == 0);
    CHECK(sayso_performance_start(it.runtime, NULL, cast, 2, NULL) < 0);
    CHECK(sayso_stage_poll(it.runtime, NULL) < 0);
    CHECK(sayso_stage_end_action(it.runtime, UINT64_MAX) < 0);
    GIVES(SAYSO_ERROR_INVALID, sayso_performance_stop(it.runtime, 0));
    GIVES(SAYSO_NONE, sayso_speaker_performance(it.runtime, cast[0], &performance));
}

// Gives a save from the middle of a branch.
static sayso_buffer dances(sayso_performance *performance) {
    const stage it = set_up();
    const sayso_fact force = sayso_fact_number(key(it.runtime, "force"), 9);
    const sayso_word shove = word(it.runtime, "Shove");
    sayso_speaker cast[2];
    sayso_field fields[3];
    sayso_buffer text, save;
    size_t count = 0;
    uint32_t outcome = 0;
    OK(sayso_speaker_add(it.runtime, 1, word(it.runtime, "ilse"), &cast[0]));
    OK(sayso_speaker_add(it.runtime, 2, word(it.runtime, "bram"), &cast[1]));
    refuses(it, cast);
    OK(sayso_performance_start(it.runtime, "Duet", cast, 2, performance));
    const sayso_stage_cue sway = next(it, SAYSO_STAGE_CUE_ACTION_STARTED), follow = next(it, SAYSO_STAGE_CUE_ACTION_STARTED);
    CHECK(sway.action == SAYSO_STAGE_ACTION_PLAY && sway.speaker == cast[0] && sway.performance == *performance);
    CHECK(follow.action == SAYSO_STAGE_ACTION_DO && follow.speaker_id == 2);
    SAME(follow.role, "second");
    OK(sayso_stage_cue_payload(it.runtime, &follow, fields, 3, &count));
    const sayso_fact lead = sayso_fact_speaker(0, cast[0]), gap = sayso_fact_number(0, 2);
    CHECK(count == 3 && memcmp(&fields[0].value, &lead.value, sizeof lead.value) == 0);
    CHECK(memcmp(&fields[1].value, &gap.value, sizeof gap.value) == 0);
    SAME(fields[2].text, "close");

    OK(sayso_advance(it.runtime, 3 * SAYSO_SECOND));
    OK(sayso_stage_update(it.runtime));
    OK(sayso_stage_set_explaining(it.runtime, true));
    OK(sayso_performance_event(it.runtime, *performance, shove, &force, 1, &outcome));
    CHECK(outcome == SAYSO_STAGE_REASON_COMPLETE);
    SAME(next(it, SAYSO_STAGE_CUE_BEHAVIOUR_BEGAN).behaviour, "Fall");
    CHECK(next(it, SAYSO_STAGE_CUE_ACTION_ENDED).reason == SAYSO_STAGE_REASON_HALTED);
    OK(sayso_performance_explain(it.runtime, *performance, &text));
    HOLDS(text.data, "lead sway: halted to resume after the branch Trip");
    HOLDS(text.data, "Trip took Fall");
    sayso_buffer_free(&text);
    OK(sayso_performance_event(it.runtime, *performance, shove, NULL, 0, &outcome));
    CHECK(outcome == SAYSO_STAGE_REASON_LOCKED_OUT);
    SAME(next(it, SAYSO_STAGE_CUE_EVENT_IGNORED).block, "Trip");
    OK(sayso_stage_leave(it.runtime, cast[1]));
    CHECK(next(it, SAYSO_STAGE_CUE_ACTION_ENDED).reason == SAYSO_STAGE_REASON_GONE);
    OK(sayso_save(it.runtime, &save));
    sayso_runtime_destroy(it.runtime);
    return save;
}

static void goes_on(sayso_buffer save, sayso_performance performance) {
    const stage it = set_up();
    sayso_stage_cue cue;
    sayso_performance found = 0;
    GIVES(SAYSO_ERROR_UNSUPPORTED, sayso_load(it.runtime, save.data, save.length, NULL));
    OK(sayso_stage_start(it.runtime, NULL));
    OK(sayso_load(it.runtime, save.data, save.length, NULL));
    SAYSO_INIT(cue);
    GIVES(SAYSO_NONE, sayso_performance_action(it.runtime, performance, 1, &cue));
    OK(sayso_performance_action(it.runtime, performance, 0, &cue));
    SAME(cue.name, "Fall");
    OK(sayso_speaker_performance(it.runtime, cue.speaker, &found));
    CHECK(found == performance);
    OK(sayso_stage_end_action(it.runtime, cue.ticket));
    CHECK(sayso_stage_end_action(it.runtime, cue.ticket) < 0);
    cue = next(it, SAYSO_STAGE_CUE_ACTION_STARTED);
    CHECK(cue.offset == 3 * SAYSO_SECOND && !cue.blends);
    OK(sayso_performance_stop(it.runtime, performance));
    CHECK(next(it, SAYSO_STAGE_CUE_PERFORMANCE_ENDED).reason == SAYSO_STAGE_REASON_STOPPED);
    GIVES(SAYSO_NONE, sayso_stage_poll(it.runtime, &cue));
    sayso_runtime_destroy(it.runtime);
}

int main(void) {
    const sayso_hooks hooks = counting_hooks();
    sayso_performance performance = 0;
    OK(sayso_set_hooks(&hooks));
    if ((sayso_features() & SAYSO_FEATURE_AGENTS) == 0) {
        GIVES(SAYSO_ERROR_UNSUPPORTED, sayso_stage_start(NULL, NULL));
        return 77;
    }
    sayso_buffer save = dances(&performance);
    goes_on(save, performance);
    sayso_buffer_free(&save);
    CHECK(seen.bytes == 0);
}
