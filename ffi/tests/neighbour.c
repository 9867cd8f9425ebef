// sayso and another Rust static library work in one program, and share no allocator.
#include "frozen/harness.h"

bool neighbour_survives_a_panic(void);

int main(void) {
    const sayso_hooks hooks = counting_hooks();
    OK(sayso_set_hooks(&hooks));
    CHECK(neighbour_survives_a_panic() && seen.allocations == 0);
    const stage it = set_stage();
    CHECK(say(it, "OnHit") != 0);
    OK(sayso_runtime_destroy(it.runtime));
    return 0;
}
