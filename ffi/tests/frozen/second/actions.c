// The action stack: its order, calls from inside its callbacks, bad results, saves and memory.
#include "../harness.h"

typedef const sayso_action_context *context;
typedef enum trick { BEHAVE, MEDDLE, LEAVE, VANISH, MISSPELL, MISSIZE, MISKIND, LOOP } trick;

static struct {
    char calls[256];
    trick next;
    uint32_t notice_kind;
    char notice[256];
} game;

static void note(context it, const char *call) {
    const size_t length = strlen(game.calls);
    snprintf(game.calls + length, sizeof game.calls - length, "%s.%s ", (const char *)it->user, call);
}

#define CALLED(expected) (SAME(game.calls, expected), game.calls[0] = 0)

static void on_notice(void *user, uint32_t kind, const char *message) {
    game.notice_kind = kind;
    snprintf(game.notice, sizeof game.notice, "%s", message);
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_actions_update(user));
}

static void ignore(void *user, const void *bytes, size_t length) { (void)user, (void)bytes, (void)length; }

static sayso_action plain(const char *name) { return sayso_action_make(name, NULL, 0); }

static sayso_status send(sayso_runtime *runtime, sayso_speaker speaker, uint64_t subject) {
    const sayso_fact near = sayso_fact_number(key(runtime, "distance"), 3);
    const sayso_action_event event = {word(runtime, "Saw"), subject, &near, 1};
    return sayso_actor_send(runtime, speaker, &event);
}

static sayso_query_answer hurry(sayso_runtime *runtime, sayso_speaker speaker) {
    const sayso_request query = {speaker, word(runtime, "ShouldHurry"), NULL, 0};
    sayso_query_answer answer;
    OK(sayso_actor_ask(runtime, &query, &answer));
    return answer;
}

static void meddle(context it) {
    sayso_buffer save;
    sayso_snapshot *snapshot = NULL;
    sayso_action_class other;
    SAYSO_INIT(other);
    other.name = "Other";
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_actions_update(it->runtime));
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_actor_update(it->runtime, it->speaker));
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_action_register(it->runtime, &other));
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_save(it->runtime, &save));
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_snapshot_create(it->runtime, 0, &snapshot));
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_load(it->runtime, "", 0, NULL));
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_recording_start(it->runtime, ignore, NULL));
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_runtime_destroy(it->runtime));
    GIVES(SAYSO_ERROR_INVALID, sayso_actions_start(it->runtime, NULL));

    const sayso_request shout = {it->speaker, word(it->runtime, "OnChase"), NULL, 0};
    size_t count = 0;
    OK(sayso_raise(it->runtime, &shout, NULL));
    OK(sayso_actor_stack(it->runtime, it->speaker, NULL, 0, &count));
    CHECK(count == 2 && hurry(it->runtime, it->speaker).rule_id != 0);
    OK(send(it->runtime, it->speaker, 7));
}

static sayso_transition start(context it) {
    note(it, "start");
    return game.next == LOOP ? sayso_action_change_to(plain("Walk"), "again") : sayso_action_continue();
}

static sayso_transition suspend(context it) { return note(it, "suspend"), sayso_action_continue(); }
static sayso_transition resume(context it) { return note(it, "resume"), sayso_action_continue(); }
static void end(context it) { note(it, "end"); }
static sayso_action patrol_child(context it) { return (void)it, plain("Walk"); }

static sayso_transition walk_update(context it) {
    const char big[SAYSO_MAX_ACTION_BYTES + 1] = {0};
    sayso_transition result = sayso_action_continue();
    note(it, "update");
    switch (game.next) {
    case MEDDLE: meddle(it); break;
    case LEAVE: OK(sayso_actor_remove(it->runtime, it->speaker)); break;
    case VANISH: OK(sayso_speaker_remove(it->runtime, it->speaker)); break;
    case MISSPELL: return sayso_action_change_to(plain("Chsae"), NULL);
    case MISSIZE: return sayso_action_change_to(sayso_action_make("Chase", big, sizeof big), "big");
    case MISKIND: result.kind = 99; break;
    case LOOP: return sayso_action_change_to(plain("Walk"), "again");
    default: break;
    }
    return result;
}

static sayso_transition patrol_event(context it, const sayso_action_event *event) {
    note(it, "event");
    CHECK(event->fact_count == 1 && sayso_value_number(event->facts[0].value, 0) == 3);
    return sayso_action_suspend_for(sayso_action_make("Chase", &event->subject, sizeof event->subject), "a thief");
}

static sayso_transition chase_update(context it) {
    return --*(uint64_t *)it->state == 5 ? sayso_action_done("caught") : sayso_action_continue();
}

static bool chase_answer(context it, const sayso_request *query, sayso_value *value) {
    *value = sayso_fact_number(0, (float)*(const uint64_t *)it->state).value;
    return query->speaker == it->speaker;
}

static sayso_action_class class_of(char *name) {
    sayso_action_class it;
    SAYSO_INIT(it);
    it.name = it.user = name;
    it.start = start;
    it.suspend = suspend;
    it.resume = resume;
    it.end = end;
    return it;
}

static stage set_up(uint32_t chase_version) {
    const stage it = set_stage();
    mount_file(it.runtime, "actions.saydb");
    sayso_host host;
    SAYSO_INIT(host);
    host.user = it.runtime;
    host.notice = on_notice;
    OK(sayso_runtime_set_host(it.runtime, &host));
    sayso_actions_config config;
    SAYSO_INIT(config);
    OK(sayso_actions_config_default(&config));
    config.actors = 1;
    config.transitions = 2;
    OK(sayso_actions_start(it.runtime, &config));

    sayso_action_class walk = class_of("Walk"), patrol = class_of("Patrol"), chase = class_of("Chase");
    walk.update = walk_update;
    patrol.child = patrol_child;
    patrol.on_event = patrol_event;
    chase.update = chase_update;
    chase.answer = chase_answer;
    chase.state_size = sizeof(uint64_t);
    chase.version = chase_version;
    OK(sayso_action_register(it.runtime, &walk));
    OK(sayso_action_register(it.runtime, &patrol));
    OK(sayso_action_register(it.runtime, &chase));
    GIVES(SAYSO_ERROR_DUPLICATE, sayso_action_register(it.runtime, &chase));
    chase.state_size = SAYSO_MAX_ACTION_BYTES + 1;
    GIVES(SAYSO_ERROR_INVALID, sayso_action_register(it.runtime, &chase));
    return it;
}

static sayso_status update(stage it, trick next) {
    game.next = next;
    const sayso_status status = sayso_actions_update(it.runtime);
    game.next = BEHAVE;
    return status;
}

static void patrol(stage it) {
    OK(sayso_actor_add(it.runtime, it.ilse, "main", plain("Patrol")));
    OK(update(it, BEHAVE));
    CALLED("Walk.start Patrol.start ");
}

// Gives a save from the middle of a chase.
static sayso_buffer chases(void) {
    const stage it = set_up(0);
    const size_t allocations = seen.allocations;
    patrol(it);
    OK(update(it, MEDDLE));
    CALLED("Walk.update Patrol.event ");
    SAME(next_cue(it, SAYSO_CUE_STARTED).text, "Stop!");
    OK(update(it, BEHAVE));
    CALLED("Walk.suspend Patrol.suspend Chase.start ");
    OK(update(it, BEHAVE));

    sayso_action_frame frames[3];
    sayso_action_record records[2];
    size_t count = 0;
    GIVES(SAYSO_ERROR_SHORT_BUFFER, sayso_actor_stack(it.runtime, it.ilse, frames, 2, &count));
    OK(sayso_actor_stack(it.runtime, it.ilse, frames, count, &count));
    SAME(frames[0].action, "Chase");
    CHECK(count == 3 && frames[2].level == 1 && frames[2].status == SAYSO_ACTION_SUSPENDED);
    OK(sayso_actor_history(it.runtime, it.ilse, records, 2, &count));
    CHECK(records[0].kind == SAYSO_TRANSITION_BEGIN && records[1].kind == SAYSO_TRANSITION_SUSPEND_FOR);
    SAME(records[1].reason, "a thief");

    GIVES(SAYSO_ERROR_FULL, sayso_actor_add(it.runtime, it.bram, "main", plain("Walk")));
    HOLDS(seen.logged, "sayso_actor_add: the action stack's capacity \"actors\" is used up");
    GIVES(SAYSO_ERROR_INVALID, sayso_actor_add(it.runtime, it.ilse, "legs", plain(NULL)));
    GIVES(SAYSO_ERROR_NULL, sayso_actor_add(it.runtime, it.ilse, NULL, plain("Walk")));
    GIVES(SAYSO_ERROR_STALE, send(it.runtime, it.bram, 0));
    const sayso_request unknown = ask(it, "ShouldSing");
    sayso_query_answer answer;
    GIVES(SAYSO_NONE, sayso_rules_ask(it.runtime, &unknown, &answer));
    CHECK(sayso_value_is_missing(answer.value) && seen.allocations == allocations);

    sayso_buffer save;
    OK(sayso_save(it.runtime, &save));
    OK(sayso_runtime_destroy(it.runtime));
    return save;
}

static void loads(sayso_buffer save) {
    stage it = set_stage();
    GIVES(SAYSO_ERROR_INVALID, sayso_actions_update(it.runtime));
    GIVES(SAYSO_ERROR_UNSUPPORTED, sayso_load(it.runtime, save.data, save.length, NULL));
    HOLDS(seen.logged, "call sayso_actions_start first");
    OK(sayso_runtime_destroy(it.runtime));

    it = set_up(0);
    sayso_status status = SAYSO_ERROR_OUT_OF_MEMORY;
    for (size_t nth = 1; status == SAYSO_ERROR_OUT_OF_MEMORY; nth++) {
        seen.refuse_at = seen.allocations + nth;
        status = sayso_load(it.runtime, save.data, save.length, NULL);
    }
    seen.refuse_at = 0;
    const sayso_query_answer answer = hurry(it.runtime, it.ilse);
    CHECK(status == SAYSO_OK && sayso_value_number(answer.value, 0) == 6);
    SAME(answer.action, "Chase");
    OK(sayso_actor_update(it.runtime, it.ilse));
    CALLED("Chase.end Walk.resume Patrol.resume ");
    OK(sayso_runtime_destroy(it.runtime));

    it = set_up(1);
    sayso_buffer lost;
    OK(sayso_load(it.runtime, save.data, save.length, &lost));
    HOLDS(lost.data, "the action \"Chase\"");
    OK(update(it, BEHAVE));
    CALLED("Walk.resume Patrol.resume ");
    sayso_buffer_free(&lost);
    OK(sayso_runtime_destroy(it.runtime));
}

static void misbehaves(void) {
    const stage it = set_up(0);
    patrol(it);
    const char *const notices[] = {"\"Chsae\"", "not of its class's size", "its kind is not"};
    for (int nth = 0; nth < 3; nth++) {
        GIVES(SAYSO_ERROR_INVALID, update(it, (trick)(MISSPELL + nth)));
        HOLDS(game.notice, notices[nth]);
        CALLED("Walk.update ");
    }
    OK(update(it, LOOP));
    CALLED("Walk.update Walk.end Walk.start Walk.end Walk.start Walk.end ");
    SAME(game.notice, "ilse (1), main: Walk is held back: 2 transitions in one update");
    CHECK(game.notice_kind == SAYSO_NOTICE_LIBRARY);
    OK(sayso_actor_remove(it.runtime, it.ilse));
    CALLED("Patrol.end ");

    for (int nth = 0; nth < 2; nth++) {
        size_t count = 1;
        patrol(it);
        OK(update(it, (trick)(LEAVE + nth)));
        CALLED("Walk.update Walk.end Patrol.end ");
        OK(sayso_actor_list(it.runtime, NULL, 0, &count));
        CHECK(count == 0);
    }
    OK(sayso_runtime_destroy(it.runtime));
}

int main(void) {
    const sayso_hooks hooks = counting_hooks();
    OK(sayso_set_hooks(&hooks));
    if ((sayso_features() & SAYSO_FEATURE_AGENTS) == 0) {
        GIVES(SAYSO_ERROR_UNSUPPORTED, sayso_actions_update(NULL));
        return 77;
    }
    sayso_buffer save = chases();
    loads(save);
    sayso_buffer_free(&save);
    misbehaves();
    CHECK(seen.bytes == 0);
}
