#include "database.h"
#include "methods.h"
#include "values.h"

static sayso_database **new_database(lua_State *L) {
    sl_database *self = lua_newuserdatauv(L, sizeof *self, 0);
    *self = (sl_database){NULL, 0};
    luaL_setmetatable(L, SL_DATABASE);
    return &self->database;
}

static int close_database(lua_State *L) {
    sl_database *self = luaL_checkudata(L, 1, SL_DATABASE);
    if (self->readers == 0) {
        sayso_database_close(self->database);
        self->database = NULL;
    }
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
    sl_database none = {NULL, 0};
    sl_database *base = luaL_testudata(L, 4, SL_DATABASE);
    base = base != NULL ? base : &none;
    luaL_checktype(L, 1, LUA_TTABLE);
    sayso_database **database = new_database(L);

    sl_call call = {L, false};
    sayso_compile_options options;
    SAYSO_INIT(options);
    options.base = base->database;
    options.user = &call;
    options.on_diagnostic = on_diagnostic;
    base->readers++;
    const sayso_status status = text != NULL ? sayso_compile_text(path, text, length, &options, database)
                                             : sayso_compile_file(path, &options, database);
    base->readers--;
    if (call.failed) {
        return lua_error(L);
    }
    return status != SAYSO_ERROR_COMPILE && sl_check(L, status);
}

const luaL_Reg sl_database_methods[] = {
    {"__gc", close_database},
    {"__close", close_database},
    {"close", close_database},
    {NULL, NULL},
};

const luaL_Reg sl_database_functions[] = {
    {"open", open_database},
    {"compile", compile},
    {NULL, NULL},
};
