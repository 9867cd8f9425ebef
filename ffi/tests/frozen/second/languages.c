// Language packs: texts, voices, short arrays, and refused allocations.
#include "../harness.h"

static char *bytes;
static size_t length;

static sayso_status load(sayso_languages **languages) {
    sayso_pack *pack = NULL;
    sayso_status status = sayso_languages_create(languages);
    status = status != SAYSO_OK ? status : sayso_pack_open(bytes, length, SAYSO_OPEN_COPY, &pack);
    status = status != SAYSO_OK ? status : sayso_languages_mount(*languages, pack);
    return status != SAYSO_OK ? status : sayso_languages_set_subtitles(*languages, "ru_RU");
}

static sayso_languages *load_despite_refusals(void) {
    const size_t held = seen.bytes;
    for (size_t nth = 1;; nth++) {
        sayso_languages *languages = NULL;
        seen.refuse_at = seen.allocations + nth;
        const sayso_status status = load(&languages);
        if (status == SAYSO_OK) {
            CHECK(nth > 5);
            seen.refuse_at = 0;
            return languages;
        }
        GIVES(SAYSO_ERROR_OUT_OF_MEMORY, status);
        sayso_languages_destroy(languages);
        CHECK(seen.bytes == held);
    }
}

static void texts_are_written(stage it, const sayso_languages *languages, sayso_cue cue) {
    const size_t allocations = seen.allocations;
    char text[64];
    size_t count = 0;
    OK(sayso_cue_subtitle(it.runtime, languages, &cue, 0, text, sizeof text, NULL));
    SAME(text, "У меня 22 монеты.");
    OK(sayso_cue_subtitle(it.runtime, languages, &cue, 0, NULL, 0, &count));
    CHECK(count == strlen(text) + 1);
    GIVES(SAYSO_ERROR_SHORT_BUFFER, sayso_cue_subtitle(it.runtime, languages, &cue, 0, text, 7, &count));
    SAME(text, "У м");
    OK(sayso_languages_string(it.runtime, languages, SAYSO_STRING_NAME, "Tollman", NULL, 0, text, sizeof text, NULL));
    SAME(text, "Сборщик");
    GIVES(SAYSO_NONE, sayso_languages_string(it.runtime, languages, SAYSO_STRING_QUEST, "Tollman", "", 0, NULL, 0, NULL));
    GIVES(SAYSO_ERROR_NULL, sayso_languages_string(it.runtime, languages, SAYSO_STRING_QUEST, "Q", NULL, 0, NULL, 0, NULL));
    CHECK(sayso_languages_string(it.runtime, languages, 0, "Tollman", "", 0, NULL, 0, NULL) < 0);
    GIVES(SAYSO_ERROR_NULL, sayso_cue_subtitle(it.runtime, NULL, &cue, 0, NULL, 0, NULL));

    sayso_cue sent;
    SAYSO_INIT(sent);
    GIVES(SAYSO_NONE, sayso_cue_subtitle(it.runtime, languages, &sent, 0, text, sizeof text, NULL));
    sent.line_id = cue.line_id;
    OK(sayso_cue_subtitle(it.runtime, languages, &sent, 0, text, sizeof text, NULL));
    HOLDS(text, "У меня");
    CHECK(seen.allocations == allocations);
}

static void the_voice_is_chosen_apart(stage it, sayso_languages *languages, sayso_cue cue) {
    const sayso_fact female = sayso_fact_word(key(it.runtime, "gender"), word(it.runtime, "female"));
    char text[64];
    sayso_voice voice;
    SAYSO_INIT(voice);
    OK(sayso_facts_set(it.runtime, sayso_of_speaker(it.bram), &female, 1));
    GIVES(SAYSO_NONE, sayso_cue_voice(it.runtime, languages, &cue, 0, &voice, NULL, 0, NULL));
    OK(sayso_languages_set_voice(languages, "ru"));
    OK(sayso_cue_voice(it.runtime, languages, &cue, it.bram, &voice, text, sizeof text, NULL));
    SAME(text, "count_f.wav");
    SAME(voice.language, "ru");
    CHECK(voice.duration == 3 * SAYSO_SECOND / 2 && voice.point_of_no_return > 0.9);

    OK(sayso_languages_unmount(languages, NULL, voice.language));
    OK(sayso_cue_subtitle(it.runtime, languages, &cue, 0, text, sizeof text, NULL));
    SAME(text, "I have {coins} coins.");
}

int main(void) {
    const sayso_hooks hooks = counting_hooks();
    stage it = {NULL, 0, 0, 0};
    sayso_pack *pack = NULL;
    OK(sayso_set_hooks(&hooks));
    bytes = read_file("languages.ru.saylang", &length);
    CHECK(sayso_pack_open(bytes, length - 1, 0, &pack) < 0 && pack == NULL);
    OK(sayso_pack_open(bytes, length, 0, &pack));
    GIVES(SAYSO_ERROR_NULL, sayso_languages_mount(NULL, pack));
    sayso_languages *languages = load_despite_refusals();

    OK(sayso_runtime_create(NULL, &it.runtime));
    it.mount = mount_file(it.runtime, "languages.saydb");
    OK(sayso_speaker_add(it.runtime, 1, word(it.runtime, "ilse"), &it.ilse));
    OK(sayso_speaker_add(it.runtime, 2, word(it.runtime, "bram"), &it.bram));
    const sayso_fact purse = sayso_fact_number(key(it.runtime, "purse"), 22);
    OK(sayso_facts_set(it.runtime, sayso_of_speaker(it.ilse), &purse, 1));
    say(it, "Count");
    const sayso_cue cue = next_cue(it, SAYSO_CUE_STARTED);
    texts_are_written(it, languages, cue);
    the_voice_is_chosen_apart(it, languages, cue);

    sayso_languages_destroy(languages);
    OK(sayso_runtime_destroy(it.runtime));
    CHECK(seen.bytes == 0);
    free(bytes);
    return 0;
}
