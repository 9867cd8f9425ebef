// Hooks can be replaced exactly when nothing is alive, as by an editor that reloads the game's code.
#include "frozen/harness.h"

// Each load of the game's code has a heap of its own.
static size_t heaps[8];
static size_t *current;

static void *allocate_in(void *heap, size_t size, size_t alignment) {
    CHECK(heap == current);
    void *block = on_allocate(NULL, size, alignment);
    *current += block != NULL ? size : 0;
    return block;
}

static void deallocate_in(void *heap, void *block, size_t size, size_t alignment) {
    CHECK(heap == current && *current >= size);
    *current -= size;
    on_deallocate(NULL, block, size, alignment);
}

static sayso_status reload_code(void) {
    size_t *next = current == NULL ? heaps : current + 1;
    sayso_hooks hooks = counting_hooks();
    hooks.user = next;
    hooks.allocate = allocate_in;
    hooks.deallocate = deallocate_in;
    const sayso_status status = sayso_set_hooks(&hooks);
    if (status == SAYSO_OK) {
        CHECK(current == NULL || *current == 0);
        current = next;
    }
    return status;
}

static void is_refused(void) {
    seen.logged[0] = '\0';
    GIVES(SAYSO_ERROR_INVALID, reload_code());
    GIVES(SAYSO_ERROR_INVALID, sayso_set_hooks(NULL));
    SAME(seen.logged, "");
}

static void each_kind_of_object_holds_them(void) {
    const stage it = set_stage();
    sayso_scratch *scratch = NULL;
    sayso_buffer save;
    is_refused();
    if (sayso_features() & SAYSO_FEATURE_STANDARD) {
        HOLDS(sayso_last_error(), "until everything is closed, destroyed and freed");
    }
    CHECK(say(it, "OnHit") != 0);
    OK(sayso_scratch_create(it.runtime, &scratch));
    OK(sayso_save(it.runtime, &save));
    OK(sayso_runtime_destroy(it.runtime));
    is_refused();
    OK(sayso_scratch_destroy(scratch));
    is_refused();
    sayso_buffer_free(&save);
    OK(reload_code());
}

static void a_refused_allocation_holds_nothing(void) {
    sayso_runtime *runtime = NULL;
    seen.refuse_at = seen.allocations + 3;
    GIVES(SAYSO_ERROR_OUT_OF_MEMORY, sayso_runtime_create(NULL, &runtime));
    OK(reload_code());
}

static void compiling_leaves_nothing_behind(void) {
    const char source[] = "response G { speak g }\nrule R { concept @^a+b required response G }";
    sayso_database *database = NULL;
    sayso_compile_options options;
    if ((sayso_features() & SAYSO_FEATURE_COMPILER) == 0) {
        return;
    }
    SAYSO_INIT(options);
    options.dialect = SAYSO_DIALECT_MAPBASE;
    OK(sayso_compile_text("a.txt", source, strlen(source), &options, &database));
    is_refused();
    sayso_database_close(database);
    OK(reload_code());
}

static void replace_from_a_hook(void *calls, sayso_log_level level, const char *message) {
    (void)level, (void)message;
    if (++*(int *)calls == 1) {
        GIVES(SAYSO_ERROR_INVALID, sayso_set_hooks(NULL));
    }
}

static void removed_hooks_are_not_called(void) {
    sayso_runtime *runtime = NULL;
    sayso_hooks hooks = counting_hooks();
    int calls = 0;
    hooks.user = &calls;
    hooks.log = replace_from_a_hook;
    OK(sayso_set_hooks(&hooks));
    GIVES(SAYSO_ERROR_NULL, sayso_advance(NULL, 1));
    OK(sayso_set_hooks(NULL));
    const size_t allocations = seen.allocations;
    GIVES(SAYSO_ERROR_NULL, sayso_advance(NULL, 1));
    if ((sayso_features() & SAYSO_FEATURE_STANDARD) == 0) {
        GIVES(SAYSO_ERROR_INVALID, sayso_runtime_create(NULL, &runtime));
    } else {
        // The system's allocator is held to the same rule.
        OK(sayso_runtime_create(NULL, &runtime));
        is_refused();
        OK(sayso_runtime_destroy(runtime));
    }
    CHECK(calls == 1 && seen.allocations == allocations);
    OK(reload_code());
}

int main(void) {
    OK(reload_code());
    each_kind_of_object_holds_them();
    a_refused_allocation_holds_nothing();
    compiling_leaves_nothing_behind();
    removed_hooks_are_not_called();
    each_kind_of_object_holds_them();
    return 0;
}
