#include <cstdio>
#include <sayso.hpp>

int main() {
    sayso::Database rules;
    sayso::Runtime runtime;
    if (sayso_database_open_file("hello.saydb", 0, rules.out()) != SAYSO_OK ||
        runtime.create() != SAYSO_OK || runtime.mount(rules) != SAYSO_OK) {
        std::fprintf(stderr, "%s\n", sayso_last_error());
        return 1;
    }

    const sayso_speaker ilse = runtime.add_speaker(1, "ilse");
    const sayso_word on_hit = runtime.word("OnHit");
    const sayso_key health = runtime.key("health");

    for (const float left : {0.8F, 0.2F}) {
        runtime.raise(ilse, on_hit, {sayso_fact_number(health, left)});
        runtime.advance(5 * SAYSO_SECOND);
        for (sayso_cue cue; runtime.poll(cue);) {
            if (cue.kind == SAYSO_CUE_STARTED) {
                char text[256];
                std::printf("%s: %s\n", runtime.word_name(cue.speaker_name), runtime.text(cue, text));
            }
        }
    }
}
