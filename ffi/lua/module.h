// The C half of the Lua module: sayso.h, one method to a call. sayso.lua is the public half.
//
// A Lua error is a longjmp, and none may pass through sayso. So a callback touches Lua only
// through sl_protect, and whatever must be freed belongs to a userdata before Lua is touched.
#ifndef SAYSO_LUA_MODULE_H
#define SAYSO_LUA_MODULE_H

#include <lauxlib.h>
#include <lua.h>
#include <sayso.h>

#define SL_DATABASE "sayso.database"
#define SL_RUNTIME "sayso.runtime"
#define SL_SPEAKER "sayso.speaker"

// A call into sayso that may call back.
typedef struct sl_call {
    lua_State *L;
    // A callback failed, and its error is on top of the stack.
    bool failed;
} sl_call;

typedef struct sl_runtime {
    sayso_runtime *runtime;
    // The innermost call under way, whose stack has this userdata at index 1.
    sl_call *call;
    // The query that a test is being asked about.
    const sayso_moment *moment;
    sayso_buffer buffer;
    // Stands in a bare match for any word that no rule knows.
    sayso_word other_word;
} sl_runtime;

// Runs `body` with `data` and the caller's first argument. It never raises an error.
void sl_protect(sl_call *call, lua_CFunction body, void *data);
// Raises the error that `status` stands for, if it is one. Otherwise says whether it is SAYSO_OK.
bool sl_check(lua_State *L, sayso_status status);
void sl_define(lua_State *L, const char *type, const luaL_Reg *methods);

const char *sl_name(lua_State *L, int index);
sayso_time sl_time(lua_State *L, int index);
sayso_key sl_key(lua_State *L, sl_runtime *self, int index);
sayso_word sl_word(lua_State *L, sl_runtime *self, int index);
sayso_speaker sl_speaker(lua_State *L, sl_runtime *self, int index);
// A speaker, or for nil the world.
sayso_owner sl_owner(lua_State *L, sl_runtime *self, int index);
// The fact of `key` and the value at `index`.
sayso_fact sl_fact(lua_State *L, sl_runtime *self, sayso_key key, int index);
// The table at `index`, or nil, as an array in a new userdata on the stack. A bare match keeps no
// facts, so for one of those no names are added, and any Lua value will do.
sayso_layer sl_facts(lua_State *L, sl_runtime *self, int index, bool is_bare);

void sl_push_speaker(lua_State *L, uint64_t id, const char *name);
void sl_push_value(lua_State *L, sl_runtime *self, sayso_value value);

void sl_open_databases(lua_State *L);
void sl_open_runtimes(lua_State *L);

#endif
