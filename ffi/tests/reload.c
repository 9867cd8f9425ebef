// A game that keeps its database mapped. After each line of its input it prints its answer to the
// concept Hum. Before that, "reload" reloads, and "hold" opens held.saydb until the next line.
#include "frozen/harness.h"

int main(void) {
    // The name has an accent, in UTF-8.
    const char path[] = "r\xC3\xA8gles.saydb";
    stage it = {NULL, 0, 0, 0};
    sayso_database *database = NULL;
    OK(sayso_runtime_create(NULL, &it.runtime));
    OK(sayso_database_open_file(path, 0, &database));
    OK(sayso_runtime_mount(it.runtime, database, &it.mount));
    sayso_database_close(database);
    OK(sayso_speaker_add(it.runtime, 1, word(it.runtime, "ilse"), &it.ilse));
    FILE *held = NULL;
    for (char command[16]; fgets(command, sizeof command, stdin) != NULL; settle(it)) {
        CHECK(held == NULL || fclose(held) == 0);
        held = strcmp(command, "hold\n") == 0 ? fopen("held.saydb", "rb") : NULL;
        if (strcmp(command, "reload\n") == 0) {
            OK(sayso_database_open_file(path, 0, &database));
            OK(sayso_runtime_reload(it.runtime, it.mount, database));
            sayso_database_close(database);
        }
        say(it, "Hum");
        CHECK(puts(next_cue(it, SAYSO_CUE_STARTED).text) >= 0 && fflush(stdout) == 0);
    }
    CHECK(held == NULL || fclose(held) == 0);
    OK(sayso_runtime_destroy(it.runtime));
    return 0;
}
