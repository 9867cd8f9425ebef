// The entry point, and errors in both directions.
#include "module.h"

#if defined(SAYSO_LUA_DLL)
#define SL_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define SL_EXPORT __attribute__((visibility("default")))
#else
#define SL_EXPORT
#endif

static const unsigned char script[] = {
#include "script.inc"
};

// These pushes neither allocate nor fail: each caller keeps within the 20 slots that Lua promises.
void sl_protect(sl_call *call, lua_CFunction body, void *data) {
    if (call != NULL && !call->failed) {
        lua_pushcfunction(call->L, body);
        lua_pushlightuserdata(call->L, data);
        lua_pushvalue(call->L, 1);
        call->failed = lua_pcall(call->L, 2, 0, 0) != LUA_OK;
    }
}

bool sl_check(lua_State *L, sayso_status status) {
    if (status < 0) {
        // The name of the C function means nothing to a script.
        const char *message = sayso_last_error();
        const char *cause = strstr(message, ": ");
        lua_pushstring(L, cause != NULL ? cause + 2 : message);
        lua_error(L);
    }
    return status == SAYSO_OK;
}

void sl_define(lua_State *L, const char *type, const luaL_Reg *methods) {
    luaL_newmetatable(L, type);
    luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

SL_EXPORT int luaopen_sayso(lua_State *L) {
    luaL_checkversion(L);
    sl_check(L, sayso_check_version(SAYSO_ABI_MAJOR, SAYSO_ABI_MINOR));
    if (luaL_loadbufferx(L, (const char *)script, sizeof script, "=sayso", "t") != LUA_OK) {
        return lua_error(L);
    }
    lua_newtable(L);
    sl_open_databases(L);
    sl_open_runtimes(L);
    luaL_newmetatable(L, SL_SPEAKER);
    lua_setfield(L, -2, "Speaker");
    lua_pushstring(L, sayso_version());
    lua_setfield(L, -2, "version");
    lua_call(L, 1, 1);
    return 1;
}
