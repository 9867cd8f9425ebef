// Speakers: who they are, where they are, and who hears them.
#include "methods.h"
#include "values.h"

// add_speaker(id, name)
static int add_speaker(lua_State *L) {
    sl_runtime *self = sl_self(L, 3);
    const uint64_t id = (uint64_t)luaL_checkinteger(L, 2);
    sayso_speaker speaker = 0;
    const sayso_word name = sl_word(L, self, 3);
    SL_CALL(sayso_speaker_add(self->runtime, id, name, &speaker));
    sl_push_speaker(L, id, sl_name(L, 3));
    return 1;
}

static int find_speaker(lua_State *L) {
    sl_runtime *self = sl_self(L, 2);
    sayso_speaker speaker = 0;
    sl_check(L, sayso_speaker_find(self->runtime, (uint64_t)luaL_checkinteger(L, 2), &speaker));
    sl_push_value(L, self, sayso_fact_speaker(0, speaker).value);
    return 1;
}

static int remove_speaker(lua_State *L) {
    sl_runtime *self = sl_self(L, 2);
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    SL_CALL(sayso_speaker_remove(self->runtime, speaker));
    return 0;
}

// set_position(speaker, x, y, z or nil), or with no numbers, nowhere in particular
static int set_position(lua_State *L) {
    sl_runtime *self = sl_self(L, 5);
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    const bool is_anywhere = lua_isnil(L, 3) && lua_isnil(L, 4) && lua_isnil(L, 5);
    float xyz[3] = {0};
    if (!is_anywhere) {
        xyz[0] = sl_float(L, 3, "x");
        xyz[1] = sl_float(L, 4, "y");
        xyz[2] = lua_isnil(L, 5) ? 0 : sl_float(L, 5, "z");
    }
    SL_CALL(sayso_speaker_set_position(self->runtime, speaker, is_anywhere ? NULL : xyz));
    return 0;
}

// set_place(speaker, place or nil)
static int set_place(lua_State *L) {
    sl_runtime *self = sl_self(L, 3);
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    const sayso_word place = sl_optional_word(L, self, 3);
    SL_CALL(sayso_speaker_set_place(self->runtime, speaker, place));
    return 0;
}

static int listeners(lua_State *L) {
    sl_runtime *self = sl_self(L, 2);
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    sayso_speaker *found = NULL;
    size_t count = 0;
    SL_LIST(found, count, sayso_speaker_listeners, self->runtime, speaker);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        sl_push_value(L, self, sayso_fact_speaker(0, found[i]).value);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

const luaL_Reg sl_speaker_methods[] = {
    {"add_speaker", add_speaker},
    {"find_speaker", find_speaker},
    {"remove_speaker", remove_speaker},
    {"set_position", set_position},
    {"set_place", set_place},
    {"listeners", listeners},
    {NULL, NULL},
};
