// Characters that act as well as talk. It leaves agents.saylog, for `sayso replay` and `sayso inspect`.
#include "gate.hpp"
#include "guard.hpp"

#include <cstdio>
#include <cstdlib>

namespace {

void check(sayso_status status) {
    if (status < 0) {
        std::fprintf(stderr, "%s\n", sayso_last_error());
        std::exit(1);
    }
}

unsigned seconds(sayso_time time) { return static_cast<unsigned>(time / SAYSO_SECOND); }

// Runs a frame a second.
void run(sayso::Runtime &runtime, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        check(runtime.advance(SAYSO_SECOND));
        check(sayso_actions_update(runtime));
        for (sayso_cue cue; runtime.poll(cue);) {
            if (cue.kind == SAYSO_CUE_STARTED) {
                std::printf("%2u s  %s: %s\n", seconds(cue.time), runtime.word_name(cue.speaker_name), cue.text);
            }
        }
    }
}

void print_stack(const sayso::actions::Actor &actor) {
    sayso_action_frame frames[16];
    size_t count = 0;
    check(sayso_actor_stack(actor.runtime(), actor.speaker(), frames, 16, &count));
    for (const sayso_action_frame *it = frames; it < frames + count; it++) {
        std::printf("      %s: %*s%s%s\n", it->behaviour, static_cast<int>(2 * it->level), "", it->action,
                    it->status == SAYSO_ACTION_SUSPENDED ? " (suspended)" : "");
    }
}

void print_history(const sayso::actions::Actor &actor) {
    sayso_action_record records[8];
    size_t count = 0;
    check(sayso_actor_history(actor.runtime(), actor.speaker(), records, 8, &count));
    for (const sayso_action_record *it = records; it < records + count; it++) {
        if (it->kind != SAYSO_TRANSITION_BEGIN) {
            std::printf("%2u s  %s: %s -> %s (%s)\n", seconds(it->time), it->behaviour, it->action,
                        it->kind == SAYSO_TRANSITION_DONE ? "done" : it->next, it->reason);
        }
    }
}

void guard_the_yard(sayso::Runtime &runtime, const Yard &yard, sayso_speaker speaker) {
    const sayso::actions::Actor guard(runtime, speaker);
    const sayso_fact bandage = sayso_fact_word(yard.item, runtime.word("bandage"));
    check(add_guard(guard));
    run(runtime, 1);

    std::puts("-- She is well, so the rules have her leave a bandage. Then she sees a thief.");
    check(guard.send(yard.found_item, 0, {bandage}));
    run(runtime, 1);
    check(guard.send(yard.saw_thief, 7));
    run(runtime, 2);
    print_stack(guard);

    std::puts("-- The game is saved, runs on, and is loaded. The chase ends the same way twice.");
    sayso::Buffer save;
    check(runtime.save(save));
    run(runtime, 6);
    check(runtime.load(save));
    run(runtime, 6);

    std::puts("-- Now that she is hurt, the rules have her take the bandage.");
    check(guard.send(yard.found_item, 0, {bandage}));
    run(runtime, 6);

    std::puts("-- Her last transitions:");
    print_history(guard);
    check(guard.remove());
}

void append(void *file, const void *bytes, size_t length) {
    std::fwrite(bytes, 1, length, static_cast<std::FILE *>(file));
}

} // namespace

int main() {
    Yard yard{};
    sayso::Database rules;
    sayso::Runtime runtime;
    check(sayso_database_open_file("agents.saydb", 0, rules.out()));
    check(runtime.create());
    check(runtime.mount(rules));
    check(sayso_actions_start(runtime, nullptr));
    check(sayso::Stage(runtime).start());
    check(register_guard(runtime, yard));

    std::FILE *log = std::fopen("agents.saylog", "wb");
    if (log == nullptr) {
        std::perror("agents.saylog");
        return 1;
    }
    check(sayso_recording_start(runtime, append, log));
    const sayso_speaker ilse = runtime.add_speaker(1, "ilse");
    guard_the_yard(runtime, yard, ilse);
    std::puts("-- At the gate, she and a pedlar act together. Someone throws a stone.");
    check(stop_at_the_gate(runtime, ilse, runtime.add_speaker(2, "bram")));
    check(sayso_recording_stop(runtime));
    return std::fclose(log) == 0 ? 0 : 1;
}
