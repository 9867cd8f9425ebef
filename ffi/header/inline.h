// One second, as a `sayso_time`.
#define SAYSO_SECOND UINT64_C(1000000)

// Zeroes a struct that starts with `size`, and sets that: `sayso_cue cue; SAYSO_INIT(cue);`
#define SAYSO_INIT(variable) (memset(&(variable), 0, sizeof(variable)), (variable).size = sizeof(variable))

#ifndef SAYSO_NO_INLINE

#ifdef __cplusplus
#define SAYSO_LOW_HALF(bits) static_cast<uint32_t>(bits)
#else
#define SAYSO_LOW_HALF(bits) ((uint32_t)(bits))
#endif

static inline sayso_fact sayso_fact_number(sayso_key key, float number) {
    sayso_fact fact = {key, {0, 0}};
    memcpy(&fact.value.bits, &number, sizeof number);
    return fact;
}

static inline sayso_fact sayso_fact_missing(sayso_key key) {
    sayso_fact fact = {key, {0, 0x7FC00000U}};
    return fact;
}

static inline sayso_fact sayso_fact_word(sayso_key key, sayso_word word) {
    sayso_fact fact = {key, {word, 0}};
    return word != 0 ? fact : sayso_fact_missing(key);
}

static inline sayso_fact sayso_fact_speaker(sayso_key key, sayso_speaker speaker) {
    sayso_fact fact = {key, {SAYSO_LOW_HALF(speaker), SAYSO_LOW_HALF(speaker >> 32)}};
    return speaker != 0 ? fact : sayso_fact_missing(key);
}

static inline bool sayso_value_is_missing(sayso_value value) {
    return value.word == 0 && (value.bits & 0x7FFFFFFFU) > 0x7F800000U;
}

static inline float sayso_value_number(sayso_value value, float otherwise) {
    if (value.word == 0 && !sayso_value_is_missing(value)) {
        memcpy(&otherwise, &value.bits, sizeof otherwise);
    }
    return otherwise;
}

static inline sayso_speaker sayso_value_speaker(sayso_value value) {
    sayso_speaker high = value.bits;
    return value.word != 0 && high != 0 ? high << 32 | value.word : 0;
}

static inline sayso_owner sayso_of_world(void) {
    sayso_owner owner = {SAYSO_OWNER_WORLD, 0};
    return owner;
}

static inline sayso_owner sayso_of_speaker(sayso_speaker speaker) {
    sayso_owner owner = {SAYSO_OWNER_SPEAKER, speaker};
    return owner;
}

static inline sayso_owner sayso_of_region(sayso_mount mount) {
    sayso_owner owner = {SAYSO_OWNER_REGION, mount};
    return owner;
}

#undef SAYSO_LOW_HALF

#endif // SAYSO_NO_INLINE

#ifdef __cplusplus
}
#endif

#endif // SAYSO_H
