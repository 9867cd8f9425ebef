// Lua values as facts, names, times and speakers, and back.
#include "module.h"

const char *sl_name(lua_State *L, int index) {
    size_t length = 0;
    if (lua_type(L, index) != LUA_TSTRING) {
        luaL_error(L, "a name must be a string, not a %s value", luaL_typename(L, index));
    }
    const char *name = lua_tolstring(L, index, &length);
    if (strlen(name) != length) {
        luaL_error(L, "a name or word cannot hold a NUL");
    }
    return name;
}

sayso_time sl_time(lua_State *L, int index) {
    const lua_Number seconds = lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : -1;
    if (!(seconds >= 0 && seconds < 1e12)) {
        luaL_error(L, "a time must be a number of seconds, from 0");
    }
    return (sayso_time)(seconds * (lua_Number)SAYSO_SECOND + 0.5);
}

sayso_key sl_key(lua_State *L, sl_runtime *self, int index) {
    sayso_key key = 0;
    sl_check(L, sayso_key_get(self->runtime, sl_name(L, index), &key));
    return key;
}

sayso_word sl_word(lua_State *L, sl_runtime *self, int index) {
    sayso_word word = 0;
    sl_check(L, sayso_word_get(self->runtime, sl_name(L, index), &word));
    return word;
}

static bool is_speaker(lua_State *L, int index) {
    if (!lua_istable(L, index) || !lua_getmetatable(L, index)) {
        return false;
    }
    luaL_getmetatable(L, SL_SPEAKER);
    const bool is_same = lua_rawequal(L, -1, -2) != 0;
    lua_pop(L, 2);
    return is_same;
}

// A speaker holds its lasting id and no handle, so that it stays good through a load.
sayso_speaker sl_speaker(lua_State *L, sl_runtime *self, int index) {
    sayso_speaker speaker = 0;
    if (!is_speaker(L, index)) {
        luaL_error(L, "expected a speaker, not a %s value", luaL_typename(L, index));
    }
    lua_getfield(L, index, "id");
    const lua_Integer id = lua_tointeger(L, -1);
    lua_pop(L, 1);
    if (!sl_check(L, sayso_speaker_find(self->runtime, (uint64_t)id, &speaker))) {
        luaL_error(L, "there is no speaker with the id %I", id);
    }
    return speaker;
}

sayso_owner sl_owner(lua_State *L, sl_runtime *self, int index) {
    return lua_isnoneornil(L, index) ? sayso_of_world() : sayso_of_speaker(sl_speaker(L, self, index));
}

sayso_fact sl_fact(lua_State *L, sl_runtime *self, sayso_key key, int index) {
    sayso_fact fact = sayso_fact_missing(key);
    if (lua_isboolean(L, index)) {
        fact = sayso_fact_number(key, (float)lua_toboolean(L, index));
    } else if (lua_type(L, index) == LUA_TNUMBER) {
        fact = sayso_fact_number(key, (float)lua_tonumber(L, index));
    } else if (lua_type(L, index) == LUA_TSTRING) {
        sl_check(L, sayso_value_parse(self->runtime, sl_name(L, index), &fact.value));
    } else if (is_speaker(L, index)) {
        fact = sayso_fact_speaker(key, sl_speaker(L, self, index));
    } else if (!lua_isnoneornil(L, index)) {
        luaL_error(L, "a fact must be a number, a string, a boolean or a speaker, not a %s value", luaL_typename(L, index));
    }
    return fact;
}

// Whether the value can pass no test but "is not" and "is present".
static bool is_other_word(lua_State *L, sl_runtime *self, int index) {
    sayso_word word = 0;
    size_t length = 0;
    if (lua_type(L, index) != LUA_TSTRING) {
        return !lua_isboolean(L, index) && !lua_isnumber(L, index) && !is_speaker(L, index);
    }
    const char *text = lua_tolstring(L, index, &length);
    if (strlen(text) != length) {
        return true;
    }
    return length > 0 && !lua_isnumber(L, index) && sayso_word_find(self->runtime, text, &word) != SAYSO_OK;
}

sayso_layer sl_facts(lua_State *L, sl_runtime *self, int index, bool is_bare) {
    sayso_layer layer = {NULL, 0};
    size_t room = 0;
    if (lua_isnoneornil(L, index)) {
        return layer;
    }
    if (!lua_istable(L, index)) {
        luaL_error(L, "facts must be a table, not a %s value", luaL_typename(L, index));
    }
    for (lua_pushnil(L); lua_next(L, index) != 0; lua_pop(L, 1)) {
        room++;
    }
    sayso_fact *facts = lua_newuserdatauv(L, room * sizeof *facts, 0);
    const int value = lua_gettop(L) + 2;
    for (lua_pushnil(L); lua_next(L, index) != 0; lua_pop(L, 1)) {
        sayso_key key = 0;
        if (layer.fact_count == room) {
            luaL_error(L, "the facts changed while they were read");
        } else if (!is_bare) {
            facts[layer.fact_count++] = sl_fact(L, self, sl_key(L, self, value - 1), value);
        } else if (sl_check(L, sayso_key_find(self->runtime, sl_name(L, value - 1), &key))) {
            facts[layer.fact_count++] =
                is_other_word(L, self, value) ? sayso_fact_word(key, self->other_word) : sl_fact(L, self, key, value);
        }
    }
    layer.facts = facts;
    return layer;
}

void sl_push_speaker(lua_State *L, uint64_t id, const char *name) {
    lua_pushstring(L, name);
    lua_createtable(L, 0, 2);
    lua_insert(L, -2);
    lua_setfield(L, -2, "name");
    lua_pushinteger(L, (lua_Integer)id);
    lua_setfield(L, -2, "id");
    luaL_setmetatable(L, SL_SPEAKER);
}

// Inside a test the runtime cannot be asked, so there a speaker is given as its name.
void sl_push_value(lua_State *L, sl_runtime *self, sayso_value value) {
    const sayso_speaker speaker = self->moment == NULL ? sayso_value_speaker(value) : 0;
    const float number = sayso_value_number(value, 0);
    const char *name = NULL;
    uint64_t id = 0;
    if (sayso_value_is_missing(value)) {
        lua_pushnil(L);
    } else if (value.word != 0) {
        sl_check(L, self->moment != NULL ? sayso_moment_word_name(self->moment, value.word, &name)
                                         : sayso_word_name(self->runtime, value.word, &name));
        if (speaker != 0 && sayso_speaker_id(self->runtime, speaker, &id) == SAYSO_OK) {
            sl_push_speaker(L, id, name);
        } else {
            lua_pushstring(L, name);
        }
    } else if (number > -1e9F && number < 1e9F && number == (float)(int32_t)number) {
        lua_pushinteger(L, (int32_t)number);
    } else {
        lua_pushnumber(L, number);
    }
}
