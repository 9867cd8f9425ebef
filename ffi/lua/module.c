// The entry point. It gathers the C half into a table, `core`, and runs the Lua half on that.
#include "collector.h"
#include "database.h"
#include "methods.h"
#include "values.h"

#include <stdio.h>

#if defined(SAYSO_LUA_DLL)
#define SL_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define SL_EXPORT __attribute__((visibility("default")))
#else
#define SL_EXPORT
#endif

// The name and the text of each .lua file, each ending in a NUL, and then one more NUL.
static const unsigned char scripts[] = {
#include "script.inc"
};

// precedes(a, b): by bytes. Lua's own `<` goes by the locale.
static int precedes(lua_State *L) {
    const char *a = luaL_checkstring(L, 1);
    lua_pushboolean(L, strcmp(a, luaL_checkstring(L, 2)) < 0);
    return 1;
}

// show(message): in C, since an engine may have left out `io`.
static int show(lua_State *L) {
    (void)fprintf(stderr, "sayso: %s\n", luaL_checkstring(L, 1));
    return 0;
}

// `lists` ends in a null.
static void define(lua_State *L, const char *type, const luaL_Reg *const *lists) {
    luaL_newmetatable(L, type);
    for (; *lists != NULL; lists++) {
        luaL_setfuncs(L, *lists, 0);
    }
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

static void push_core(lua_State *L) {
    const luaL_Reg functions[] = {{"precedes", precedes}, {"show", show}, {NULL, NULL}};
    const luaL_Reg *const database[] = {sl_database_methods, NULL};
    const luaL_Reg *const runtime[] = {sl_runtime_methods, sl_mount_methods, sl_fact_methods,     sl_speaker_methods,
                                       sl_speech_methods,  sl_cue_methods,   sl_scene_methods,    sl_language_methods,
                                       sl_save_methods,    sl_quest_methods, sl_director_methods, NULL};
    define(L, SL_DATABASE, database);
    define(L, SL_RUNTIME, runtime);
    lua_newtable(L);
    luaL_setfuncs(L, functions, 0);
    luaL_setfuncs(L, sl_database_functions, 0);
    luaL_setfuncs(L, sl_runtime_functions, 0);
    luaL_newmetatable(L, SL_SPEAKER);
    lua_setfield(L, -2, "Speaker");
    sl_set_text(L, "version", sayso_version());
}

SL_EXPORT int luaopen_sayso(lua_State *L) {
    luaL_checkversion(L);
    sl_check(L, sayso_check_version(SAYSO_ABI_MAJOR, SAYSO_ABI_MINOR));
    sl_open_collector(L);
    push_core(L);
    // What each returns becomes the field of `core` with its name, for those after it.
    for (const char *name = (const char *)scripts; *name != '\0';) {
        const char *text = name + strlen(name) + 1;
        if (luaL_loadbufferx(L, text, strlen(text), lua_pushfstring(L, "=%s", name), "t") != LUA_OK) {
            return lua_error(L);
        }
        lua_remove(L, -2);
        lua_pushvalue(L, -2);
        lua_call(L, 1, 1);
        lua_setfield(L, -2, name);
        name = text + strlen(text) + 1;
    }
    lua_getfield(L, -1, "sayso");
    return 1;
}
