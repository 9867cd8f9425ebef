// Built twice: the header's inline helpers and the library's exports give the same bits.
#include "frozen/harness.h"

static bool is(sayso_fact fact, sayso_word word, uint32_t bits) {
    return fact.key == 9 && fact.value.word == word && fact.value.bits == bits;
}

static bool owns(sayso_owner owner, uint32_t kind, uint64_t handle) {
    return owner.kind == kind && owner.handle == handle;
}

int main(void) {
    const sayso_speaker speaker = UINT64_C(0x8000000700000005);
    CHECK(is(sayso_fact_number(9, -1.5F), 0, 0xBFC00000U));
    CHECK(is(sayso_fact_missing(9), 0, 0x7FC00000U));
    CHECK(is(sayso_fact_word(9, 4), 4, 0) && is(sayso_fact_word(9, 0), 0, 0x7FC00000U));
    CHECK(is(sayso_fact_speaker(9, speaker), 5, 0x80000007U) && is(sayso_fact_speaker(9, 0), 0, 0x7FC00000U));

    const struct {
        sayso_value value;
        bool is_missing;
        // Of the number, or of the fallback, which is 2.
        uint32_t bits;
        sayso_speaker speaker;
    } cases[] = {
        {{0, 0xBFC00000U}, false, 0xBFC00000U, 0},
        {{0, 0x80000000U}, false, 0x80000000U, 0},
        {{0, 0x7F800000U}, false, 0x7F800000U, 0},
        {{0, 0x7F800001U}, true, 0x40000000U, 0},
        {{0, 0xFFC00000U}, true, 0x40000000U, 0},
        {{4, 0}, false, 0x40000000U, 0},
        {{5, 0x7FC00000U}, false, 0x40000000U, UINT64_C(0x7FC0000000000005)},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const float number = sayso_value_number(cases[i].value, 2);
        CHECK(is(sayso_fact_number(9, number), 0, cases[i].bits));
        CHECK(sayso_value_is_missing(cases[i].value) == cases[i].is_missing);
        CHECK(sayso_value_speaker(cases[i].value) == cases[i].speaker);
    }

    CHECK(owns(sayso_of_world(), SAYSO_OWNER_WORLD, 0));
    CHECK(owns(sayso_of_speaker(speaker), SAYSO_OWNER_SPEAKER, speaker));
    CHECK(owns(sayso_of_region(UINT32_MAX), SAYSO_OWNER_REGION, UINT32_MAX));
    return 0;
}
