// A program that embeds Lua and the module, as an engine does, and runs a script as `lua` would.
// The script can require "engine", to make Lua's allocator and collector behave badly.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

int luaopen_sayso(lua_State *L);

// How many more allocations succeed. Below 0, all do.
static lua_Integer allowed = -1;
static bool was_refused;
static bool is_finalizing;

static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    (void)user;
    if (size == 0) {
        free(block);
        return NULL;
    }
    if (allowed >= 0 && (block == NULL || size > old_size)) {
        if (allowed == 0) {
            was_refused = true;
            return NULL;
        }
        allowed--;
    }
    return realloc(block, size);
}

// with_allocations(count, function, ...): whether the call asked for more. Its error is dropped.
static int with_allocations(lua_State *L) {
    allowed = luaL_checkinteger(L, 1);
    was_refused = false;
    (void)lua_pcall(L, lua_gettop(L) - 2, 0, 0);
    allowed = -1;
    lua_pushboolean(L, was_refused);
    return 1;
}

static void drop_garbage(lua_State *L) {
    lua_newuserdatauv(L, 0, 0);
    luaL_setmetatable(L, "garbage");
    lua_pop(L, 1);
}

static int finalize(lua_State *L) {
    if (is_finalizing) {
        drop_garbage(L);
        lua_pushvalue(L, lua_upvalueindex(1));
        lua_call(L, 0, 0);
    }
    return 0;
}

// with_finalizer(finalizer, function, ...): during the call, the collector does a whole cycle at
// each chance that it has, and so runs the finalizer. The call's error is dropped.
static int with_finalizer(lua_State *L) {
    luaL_newmetatable(L, "garbage");
    lua_pushvalue(L, 1);
    lua_pushcclosure(L, finalize, 1);
    lua_setfield(L, -2, "__gc");
    lua_pop(L, 1);
    lua_gc(L, LUA_GCINC, 4, 1000, 40);
    lua_gc(L, LUA_GCCOLLECT);
    drop_garbage(L);
    is_finalizing = true;
    (void)lua_pcall(L, lua_gettop(L) - 2, 0, 0);
    is_finalizing = false;
    lua_gc(L, LUA_GCINC, 200, 100, 13);
    lua_gc(L, LUA_GCCOLLECT);
    return 0;
}

static int open_engine(lua_State *L) {
    const luaL_Reg functions[] = {{"with_allocations", with_allocations}, {"with_finalizer", with_finalizer}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}

int main(int count, char **arguments) {
    lua_State *L = lua_newstate(allocate, NULL);
    luaL_openlibs(L);
    luaL_requiref(L, "sayso", luaopen_sayso, false);
    luaL_requiref(L, "engine", open_engine, false);
    lua_newtable(L);
    for (int i = 0; i < count; i++) {
        lua_pushstring(L, arguments[i]);
        lua_rawseti(L, -2, i - 1);
    }
    lua_setglobal(L, "arg");
    const bool failed = luaL_dofile(L, arguments[1]);
    if (failed) {
        (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    }
    lua_close(L);
    return failed;
}
