#include "gate.hpp"

#include <cstdio>

namespace {

// Stands in for the engine, in which every action takes two seconds.
struct Body {
    uint64_t ticket = 0;
    sayso_time ends = SAYSO_NEVER;
};

void show(sayso_time time, const char *who, const char *verb, const char *what) {
    std::printf("%2u s  %s%s %s\n", static_cast<unsigned>(time / SAYSO_SECOND), who, verb, what);
}

// Returns whether the performance goes on.
bool follow_cues(sayso::Runtime &runtime, const sayso::Stage &stage, Body &body) {
    bool goes_on = true;
    for (sayso_stage_cue cue; stage.poll(cue);) {
        const bool starts = cue.kind == SAYSO_STAGE_CUE_ACTION_STARTED;
        sayso_field target;
        if (starts && cue.action == SAYSO_STAGE_ACTION_PLAY) {
            show(cue.time, cue.role, " plays", cue.name);
        } else if (starts && cue.action == SAYSO_STAGE_ACTION_DO) {
            show(cue.time, cue.role, stage.field(cue, "target", target) ? " does, with a target," : " does", cue.name);
            body.ticket = cue.ticket;
            body.ends = cue.time + 2 * SAYSO_SECOND;
        } else if (cue.kind == SAYSO_STAGE_CUE_ACTION_ENDED && cue.ticket == body.ticket) {
            body = Body();
        }
        goes_on = goes_on && cue.kind != SAYSO_STAGE_CUE_PERFORMANCE_ENDED;
    }
    for (sayso_cue cue; runtime.poll(cue);) {
        if (cue.kind == SAYSO_CUE_STARTED) {
            show(cue.time, runtime.word_name(cue.speaker_name), ":", cue.text);
        }
    }
    return goes_on;
}

} // namespace

sayso_status stop_at_the_gate(sayso::Runtime &runtime, sayso_speaker guard, sayso_speaker traveller) {
    const sayso::Stage stage(runtime);
    sayso::Performance gate{};
    Body body;
    sayso_time now = 0;
    sayso_status status = stage.perform("Gate", {guard, traveller}, gate);
    for (int frame = 1; status == SAYSO_OK && follow_cues(runtime, stage, body); frame++) {
        status = runtime.advance(SAYSO_SECOND);
        status = status != SAYSO_OK ? status : stage.update();
        status = status != SAYSO_OK ? status : sayso_runtime_now(runtime, &now);
        if (status == SAYSO_OK && now >= body.ends) {
            status = stage.end_action(body.ticket);
        } else if (status == SAYSO_OK && frame == 6) {
            status = stage.event(gate, runtime.word("StoneThrown"));
        }
    }
    return status;
}
