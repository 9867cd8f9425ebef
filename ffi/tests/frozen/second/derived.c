// Memory for each value, and values in a line's text.
#include "../harness.h"

int main(void) {
    sayso_runtime *runtime = NULL;
    const sayso_hooks hooks = counting_hooks();
    sayso_speaker ann = 0, bo = 0;
    OK(sayso_set_hooks(&hooks));
    OK(sayso_runtime_create(NULL, &runtime));
    mount_file(runtime, "derived.saydb");
    OK(sayso_speaker_add(runtime, 1, word(runtime, "ann"), &ann));
    OK(sayso_speaker_add(runtime, 2, word(runtime, "bo"), &bo));

    const sayso_key trust = key(runtime, "trust");
    const sayso_fact given = sayso_fact_number(trust, 2.5F), asker = sayso_fact_speaker(key(runtime, "from"), bo);
    OK(sayso_memory_set_for(runtime, sayso_of_speaker(ann), asker.value, given, SAYSO_NEVER));
    sayso_request request = {0};
    request.speaker = ann;
    request.concept_id = word(runtime, "Thank");
    request.facts = &asker;
    request.fact_count = 1;
    OK(sayso_raise(runtime, &request, NULL));

    sayso_cue cue;
    SAYSO_INIT(cue);
    char text[32];
    size_t needed = 0;
    OK(sayso_poll(runtime, &cue));
    HOLDS(cue.text, "{trust for from}");
    OK(sayso_cue_text(runtime, &cue, text, sizeof text, &needed));
    CHECK(strcmp(text, "Merci à bo : 2.5") == 0 && needed == strlen(text) + 1);
    // The accent takes two bytes, and is not cut in half.
    CHECK(sayso_cue_text(runtime, &cue, text, 8, &needed) != SAYSO_OK && strcmp(text, "Merci ") == 0);

    sayso_value value;
    OK(sayso_memory_get_for(runtime, sayso_of_speaker(ann), asker.value, trust, &value));
    CHECK(sayso_value_number(value, 0) == 3.5F);
    OK(sayso_speaker_remove(runtime, bo));
    CHECK(sayso_memory_get_for(runtime, sayso_of_speaker(ann), asker.value, trust, &value) == SAYSO_ERROR_STALE);
    OK(sayso_runtime_destroy(runtime));
    return 0;
}
