// Calls into sayso, and errors in both directions.
//
// A Lua error is a longjmp, and none may pass through sayso. So a callback touches Lua only
// through sl_protect, and whatever must be freed belongs to a userdata before Lua is touched.
//
// Whenever Lua allocates it may run a finalizer, which may use or close the same rules. So a
// pointer into sayso is either copied by the next push, or read under sl_hold.
#ifndef SAYSO_LUA_CALLS_H
#define SAYSO_LUA_CALLS_H

#include <lauxlib.h>
#include <lua.h>
#include <sayso.h>

#define SL_RUNTIME "sayso.runtime"

// A call into sayso that may call back.
typedef struct sl_call {
    lua_State *L;
    // A callback failed, and its error is on top of the stack.
    bool failed;
} sl_call;

// What has been recorded and not yet taken.
typedef struct sl_log {
    char *bytes;
    size_t length, capacity;
    // There was no memory for some of it.
    bool is_cut;
} sl_log;

typedef struct sl_runtime {
    sayso_runtime *runtime;
    // Null until a script first uses them.
    sayso_languages *languages;
    // The innermost call under way, whose stack has this userdata at index 1.
    sl_call *call;
    // The query that a test is being asked about.
    const sayso_moment *moment;
    sayso_buffer buffer;
    sl_log log;
    // The bytes that the collector has been told of.
    int64_t weight;
    // Stands in a bare match for any word that no rule knows.
    sayso_word other_word;
} sl_runtime;

// Raises the error that `status` stands for, if it is one. Otherwise says whether it is SAYSO_OK.
bool sl_check(lua_State *L, sayso_status status);
// Runs `body` with `data` and the caller's first argument. It never raises an error.
void sl_protect(sl_call *call, lua_CFunction body, void *data);

// A method's runtime, which must be open and free. The stack is left with `arguments` values,
// the runtime among them, so that what is pushed later is not taken for one that was left out.
sl_runtime *sl_self(lua_State *L, int arguments);

// Makes a call that may call back or give a notice. Its arguments must not raise errors.
#define SL_CALL(expression) (self->call = &(sl_call){L, false}, sl_finish(L, self, (expression)))
bool sl_finish(lua_State *L, sl_runtime *self, sayso_status status);

// Runs `body` on the method's arguments while nothing else can use the runtime, for one result.
int sl_hold(lua_State *L, int arguments, lua_CFunction body);

// Sets `items` and `count` to what a listing function gives, in a new userdata on the stack.
#define SL_LIST(items, count, list, ...)                                    \
    (sl_check(L, list(__VA_ARGS__, NULL, 0, &(count))),                     \
     (items) = lua_newuserdatauv(L, ((count) + 1) * sizeof *(items), 0),    \
     sl_check(L, list(__VA_ARGS__, (items), (count) + 1, &(count))))

// The runtime's buffer, emptied for a call to fill; and its contents as a method's result.
sayso_buffer *sl_empty_buffer(sl_runtime *self);
int sl_push_buffer(lua_State *L, sl_runtime *self);

#endif
