// Opening and compiling databases.
#include "module.h"

static sayso_database **new_database(lua_State *L) {
    sayso_database **database = lua_newuserdatauv(L, sizeof(sayso_database *), 0);
    *database = NULL;
    luaL_setmetatable(L, SL_DATABASE);
    return database;
}

static int close_database(lua_State *L) {
    sayso_database **database = luaL_checkudata(L, 1, SL_DATABASE);
    sayso_database_close(*database);
    *database = NULL;
    return 0;
}

// open(path)
static int open_database(lua_State *L) {
    const char *path = sl_name(L, 1);
    sl_check(L, sayso_database_open_file(path, SAYSO_OPEN_COPY, new_database(L)));
    return 1;
}

static int append_report(lua_State *L) {
    const sayso_diagnostic *diagnostic = lua_touserdata(L, 1);
    lua_pushstring(L, diagnostic->report);
    lua_rawseti(L, 2, (lua_Integer)lua_rawlen(L, 2) + 1);
    return 0;
}

static void on_diagnostic(void *call, const sayso_diagnostic *diagnostic) {
    sayso_diagnostic copy = *diagnostic;
    sl_protect(call, append_report, &copy);
}

// compile(reports, path, text or nil, base or nil): the database, unless there are errors. Each
// error and warning is appended to `reports`.
static int compile(lua_State *L) {
    size_t length = 0;
    const char *path = sl_name(L, 2);
    const char *text = luaL_optlstring(L, 3, NULL, &length);
    sayso_database **base = luaL_testudata(L, 4, SL_DATABASE);
    luaL_checktype(L, 1, LUA_TTABLE);
    sayso_database **database = new_database(L);

    sl_call call = {L, false};
    sayso_compile_options options;
    SAYSO_INIT(options);
    options.base = base != NULL ? *base : NULL;
    options.user = &call;
    options.on_diagnostic = on_diagnostic;
    const sayso_status status = text != NULL ? sayso_compile_text(path, text, length, &options, database)
                                             : sayso_compile_file(path, &options, database);
    if (call.failed) {
        return lua_error(L);
    }
    return status != SAYSO_ERROR_COMPILE && sl_check(L, status);
}

void sl_open_databases(lua_State *L) {
    const luaL_Reg methods[] = {{"__gc", close_database}, {"__close", close_database}, {"close", close_database}, {NULL, NULL}};
    const luaL_Reg functions[] = {{"open", open_database}, {"compile", compile}, {NULL, NULL}};
    sl_define(L, SL_DATABASE, methods);
    luaL_setfuncs(L, functions, 0);
}
