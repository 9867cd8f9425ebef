// Why a line did not play, from a log: or its refusal by the console flavour.
#include "../harness.h"

static struct {
    char bytes[1 << 14];
    size_t length;
} logged;

static sayso_database *database;

static void append(void *user, const void *bytes, size_t length) {
    (void)user;
    CHECK(logged.length + length <= sizeof logged.bytes);
    memcpy(logged.bytes + logged.length, bytes, length);
    logged.length += length;
}

static sayso_status ask_why(const char *name, sayso_why **why) {
    return sayso_log_why(logged.bytes, logged.length, &database, 1, name, why);
}

// Checks part of the text, and every reason as "code subject detail seconds;".
static void answers(const char *name, const char *words, const char *reasons) {
    char listed[512] = "";
    const char *text = NULL;
    sayso_why *why = NULL;
    sayso_reason it;
    SAYSO_INIT(it);
    OK(ask_why(name, &why));
    OK(sayso_why_text(why, &text));
    HOLDS(text, words);
    for (size_t i = 0; sayso_why_reason(why, i, &it) == SAYSO_OK; i++) {
        const size_t used = strlen(listed);
        const int seconds = it.time == SAYSO_NEVER ? -1 : (int)(it.time / SAYSO_SECOND);
        snprintf(listed + used, sizeof listed - used, "%s %s %s %d;", it.code, it.subject, it.detail, seconds);
    }
    check(strcmp(listed, reasons) == 0, listed, __LINE__);
    GIVES(SAYSO_NONE, sayso_why_reason(why, SIZE_MAX, &it));
    it.size = 1;
    GIVES(SAYSO_ERROR_VERSION, sayso_why_reason(why, 0, &it));
    sayso_why_destroy(why);
}

static void each_cause_is_given(stage it) {
    const sayso_fact guilt = sayso_fact_number(key(it.runtime, "guilt"), 1);
    answers("Admit", "its concept was never raised", "never-raised Admit  -1;needs concept=Gate  -1;");

    say(it, "Chat");
    settle(it);
    answers("admit_01", "but guilt is missing",
            "query bram Gate 2;failed Admit  -1;needs guilt>=1  -1;missing guilt  -1;unheard admit_01  -1;");

    OK(sayso_facts_set(it.runtime, sayso_of_speaker(it.bram), &guilt, 1));
    say(it, "Chat");
    settle(it);
    answers("admit_01", "last heard at 62 s", "query bram Gate 62;won Admit  -1;heard admit_01  62;");

    OK(sayso_line_cut(it.runtime, say(it, "Chat")));
    settle(it);
    answers("Admit", "was cut off before it could raise Gate",
            "query bram Gate 62;won Admit  -1;cut-off ask_01 Gate 120;");

    OK(sayso_speaker_set_parked(it.runtime, it.bram, true));
    say(it, "Chat");
    settle(it);
    answers("Admit", "was not asked of bram, who was parked",
            "query bram Gate 182;parked bram  -1;won Admit  -1;not-asked   -1;");
}

static void bad_arguments_are_refused(void) {
    sayso_database *const none = NULL;
    sayso_why *why = NULL;
    const char *text = NULL;
    GIVES(SAYSO_NONE, ask_why("Admitt", &why));
    GIVES(SAYSO_ERROR_NULL, ask_why(NULL, &why));
    GIVES(SAYSO_ERROR_NULL, ask_why("Admit", NULL));
    GIVES(SAYSO_ERROR_NULL, sayso_log_why(logged.bytes, logged.length, &none, 1, "Admit", &why));
    GIVES(SAYSO_ERROR_NULL, sayso_why_text(why, &text));
    CHECK(sayso_log_why("not a log", 9, &database, 1, "Admit", &why) < 0 && why == NULL);
    sayso_why_destroy(NULL);
}

int main(void) {
    const sayso_hooks hooks = counting_hooks();
    stage it = {NULL, 0, 0, 0};
    sayso_why *why = NULL;
    size_t length = 0;
    OK(sayso_set_hooks(&hooks));
    char *bytes = read_file("why.saydb", &length);
    OK(sayso_database_open(bytes, length, 0, free, bytes, &database));
    OK(sayso_runtime_create(NULL, &it.runtime));
    OK(sayso_runtime_mount(it.runtime, database, &it.mount));
    OK(sayso_speaker_add(it.runtime, 1, word(it.runtime, "ilse"), &it.ilse));
    OK(sayso_speaker_add(it.runtime, 2, word(it.runtime, "bram"), &it.bram));
    OK(sayso_recording_start(it.runtime, append, NULL));
    if (sayso_features() & SAYSO_FEATURE_STANDARD) {
        each_cause_is_given(it);
        bad_arguments_are_refused();
    } else {
        GIVES(SAYSO_ERROR_UNSUPPORTED, ask_why("Admit", &why));
    }
    OK(sayso_runtime_destroy(it.runtime));
    sayso_database_close(database);
    return 0;
}
