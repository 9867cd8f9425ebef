// Checks, counting hooks and files for the C tests. Each program includes it once.
#include <sayso.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check((condition), #condition, __LINE__)
#define GIVES(status, call) check((call) == (status), #call " gives " #status, __LINE__)
#define OK(call) GIVES(SAYSO_OK, call)
#define SAME(text, expected) CHECK(strcmp((text), (expected)) == 0)
#define HOLDS(text, part) CHECK(strstr((text), (part)) != NULL)

static struct {
    size_t bytes, allocations;
    // The count of allocations at which the next is refused, or 0.
    size_t refuse_at;
    char logged[512];
} seen;

static inline void check(bool passed, const char *what, int line) {
    if (!passed) {
        fprintf(stderr, "line %d: expected %s\nlast logged: %s\n", line, what, seen.logged);
        exit(1);
    }
}

static inline void *aligned(size_t size, size_t alignment) {
    void *block = NULL;
    CHECK(posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, size) == 0);
    return block;
}

static inline void *on_allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    if (++seen.allocations == seen.refuse_at) {
        return NULL;
    }
    seen.bytes += size;
    return aligned(size, alignment);
}

static inline void on_deallocate(void *user, void *block, size_t size, size_t alignment) {
    (void)user, (void)alignment;
    seen.bytes -= size;
    free(block);
}

static inline void on_log(void *user, sayso_log_level level, const char *message) {
    (void)user, (void)level;
    snprintf(seen.logged, sizeof seen.logged, "%s", message);
}

static inline void on_fatal(void *user, const char *message) {
    (void)user;
    check(false, message, 0);
}

static inline sayso_hooks counting_hooks(void) {
    sayso_hooks hooks;
    SAYSO_INIT(hooks);
    hooks.allocate = on_allocate;
    hooks.deallocate = on_deallocate;
    hooks.log = on_log;
    hooks.fatal = on_fatal;
    return hooks;
}

// A small file's bytes, aligned for a database. The caller frees them.
static inline char *read_file(const char *path, size_t *length) {
    enum { MOST = 1 << 15 };
    char *bytes = aligned(MOST, SAYSO_DATABASE_ALIGNMENT);
    FILE *file = fopen(path, "rb");
    CHECK(file != NULL);
    *length = fread(bytes, 1, MOST, file);
    CHECK(*length < MOST && fclose(file) == 0);
    return bytes;
}

static inline sayso_mount mount_file(sayso_runtime *runtime, const char *path) {
    size_t length = 0;
    char *bytes = read_file(path, &length);
    sayso_database *database = NULL;
    sayso_mount mount = 0;
    OK(sayso_database_open(bytes, length, 0, free, bytes, &database));
    OK(sayso_runtime_mount(runtime, database, &mount));
    sayso_database_close(database);
    return mount;
}

static inline sayso_key key(sayso_runtime *runtime, const char *name) {
    sayso_key id = 0;
    OK(sayso_key_get(runtime, name, &id));
    return id;
}

static inline sayso_word word(sayso_runtime *runtime, const char *name) {
    sayso_word id = 0;
    OK(sayso_word_get(runtime, name, &id));
    return id;
}

// A runtime with rules.saydb and two speakers.
typedef struct stage {
    sayso_runtime *runtime;
    sayso_mount mount;
    sayso_speaker ilse, bram;
} stage;

static inline stage set_stage(void) {
    stage it = {NULL, 0, 0, 0};
    sayso_config config;
    SAYSO_INIT(config);
    OK(sayso_config_default(&config));
    config.speakers = 3;
    config.listeners = 64;
    config.earshot = 10;
    OK(sayso_runtime_create(&config, &it.runtime));
    it.mount = mount_file(it.runtime, "rules.saydb");
    OK(sayso_speaker_add(it.runtime, 1, word(it.runtime, "ilse"), &it.ilse));
    OK(sayso_speaker_add(it.runtime, 2, word(it.runtime, "bram"), &it.bram));
    return it;
}

static inline sayso_request ask(stage it, const char *concept_name) {
    sayso_request request = {it.ilse, word(it.runtime, concept_name), NULL, 0};
    return request;
}

static inline sayso_query query_of(stage it, const char *concept_name) {
    sayso_query query;
    SAYSO_INIT(query);
    query.concept_id = word(it.runtime, concept_name);
    return query;
}

// Has Ilse say something, and gives the ticket, or 0.
static inline sayso_ticket say(stage it, const char *concept_name) {
    const sayso_request request = ask(it, concept_name);
    sayso_outcome outcome;
    OK(sayso_raise(it.runtime, &request, &outcome));
    return outcome.ticket;
}

// Polls up to the next cue of a kind.
static inline sayso_cue next_cue(stage it, uint32_t kind) {
    sayso_cue cue;
    SAYSO_INIT(cue);
    while (cue.kind != kind) {
        OK(sayso_poll(it.runtime, &cue));
    }
    return cue;
}

// Lets all talk finish, and drops its cues.
static inline void settle(stage it) {
    sayso_cue cue;
    SAYSO_INIT(cue);
    OK(sayso_advance(it.runtime, 60 * SAYSO_SECOND));
    while (sayso_poll(it.runtime, &cue) == SAYSO_OK) {
    }
}
