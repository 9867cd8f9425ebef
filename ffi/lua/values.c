#include "values.h"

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

const char *sl_optional_name(lua_State *L, int index) {
    return lua_isnoneornil(L, index) ? NULL : sl_name(L, index);
}

sayso_time sl_time(lua_State *L, int index) {
    const lua_Number seconds = lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : -1;
    if (!(seconds >= 0 && seconds < 1e12)) {
        luaL_error(L, "a time must be a number of seconds, from 0");
    }
    return (sayso_time)(seconds * (lua_Number)SAYSO_SECOND + 0.5);
}

float sl_float(lua_State *L, int index, const char *what) {
    const lua_Number number = lua_tonumber(L, index);
    if (lua_type(L, index) != LUA_TNUMBER || !(number >= -3.4e38 && number <= 3.4e38)) {
        luaL_error(L, "%s must be a number that a float can hold, not %s", what, luaL_tolstring(L, index, NULL));
    }
    return (float)number;
}

uint32_t sl_whole(lua_State *L, int index, const char *what) {
    int is_whole = 0;
    const lua_Integer number = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_whole) : 0;
    if (!is_whole || number < 0 || number > UINT32_MAX) {
        luaL_error(L, "%s must be a whole number from 0 to 4294967295, not %s", what, luaL_tolstring(L, index, NULL));
    }
    return (uint32_t)number;
}

uint32_t sl_choice(lua_State *L, int index, const char *what, const char *const *choices) {
    const char *name = lua_type(L, index) == LUA_TSTRING ? sl_name(L, index) : "";
    for (uint32_t i = 0; choices[i] != NULL; i++) {
        if (strcmp(choices[i], name) == 0) {
            return i;
        }
    }
    lua_pushfstring(L, "%s cannot be %s, only:", what, luaL_tolstring(L, index, NULL));
    for (; *choices != NULL; choices++) {
        lua_pushfstring(L, " %s", *choices);
        lua_concat(L, 2);
    }
    return (uint32_t)lua_error(L);
}

void *sl_array(lua_State *L, int index, const char *what, size_t item_size, size_t *count) {
    size_t entries = 0;
    if (!lua_istable(L, index)) {
        luaL_error(L, "%s must be a list, not a %s value", what, luaL_typename(L, index));
    }
    for (lua_pushnil(L); lua_next(L, index) != 0; lua_pop(L, 1)) {
        entries++;
    }
    if (entries != lua_rawlen(L, index)) {
        luaL_error(L, "%s must be a list, with no holes and no other keys", what);
    }
    *count = entries;
    return lua_newuserdatauv(L, entries * item_size, 0);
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

sayso_word sl_optional_word(lua_State *L, sl_runtime *self, int index) {
    return lua_isnoneornil(L, index) ? 0 : sl_word(L, self, index);
}

sayso_speaker sl_optional_speaker(lua_State *L, sl_runtime *self, int index) {
    return lua_isnoneornil(L, index) ? 0 : sl_speaker(L, self, index);
}

const sayso_speaker *sl_speakers(lua_State *L, sl_runtime *self, int index, size_t *count) {
    sayso_speaker *speakers = sl_array(L, index, "the speakers", sizeof *speakers, count);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        speakers[i] = sl_speaker(L, self, lua_gettop(L));
        lua_pop(L, 1);
    }
    return speakers;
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

static size_t skip_digits(const char **text) {
    const size_t count = strspn(*text, "0123456789");
    *text += count;
    return count;
}

static bool skip_one_of(const char **text, const char *signs) {
    const bool is_there = strspn(*text, signs) > 0;
    *text += is_there;
    return is_there;
}

// As sayso_value_parse has it, but for blanks around it. Those make it a word, whose number a
// `.txt` script still reads. Lua's own numerals may also be in hex, or of the locale.
static bool is_numeral(const char *text) {
    static const char blanks[] = " \t\n\v\f\r";
    text += strspn(text, blanks);
    skip_one_of(&text, "+-");
    size_t digits = skip_digits(&text);
    if (skip_one_of(&text, ".")) {
        digits += skip_digits(&text);
    }
    if (digits > 0 && skip_one_of(&text, "eE")) {
        skip_one_of(&text, "+-");
        digits = skip_digits(&text);
    }
    return digits > 0 && text[strspn(text, blanks)] == '\0';
}

bool sl_is_new_word(lua_State *L, sl_runtime *self, int index) {
    sayso_word word = 0;
    size_t length = 0;
    const char *text = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &length) : "";
    if (strlen(text) != length) {
        return true;
    }
    return length > 0 && !is_numeral(text) && sayso_word_find(self->runtime, text, &word) != SAYSO_OK;
}

// Whether the value can pass no test but "is not" and "is present".
static bool is_other_word(lua_State *L, sl_runtime *self, int index) {
    const int type = lua_type(L, index);
    return type == LUA_TSTRING ? sl_is_new_word(L, self, index)
                               : type != LUA_TBOOLEAN && type != LUA_TNUMBER && !is_speaker(L, index);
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

void sl_set_text(lua_State *L, const char *field, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, field);
}

void sl_set_name(lua_State *L, const char *field, const char *name) {
    sl_set_text(L, field, *name != '\0' ? name : NULL);
}

void sl_set_word(lua_State *L, sl_runtime *self, const char *field, sayso_word word) {
    sl_push_value(L, self, sayso_fact_word(0, word).value);
    lua_setfield(L, -2, field);
}

void sl_set_integer(lua_State *L, const char *field, lua_Integer integer) {
    lua_pushinteger(L, integer);
    lua_setfield(L, -2, field);
}

void sl_set_time(lua_State *L, const char *field, sayso_time time) {
    if (time != SAYSO_NEVER) {
        lua_pushnumber(L, (lua_Number)time / (lua_Number)SAYSO_SECOND);
        lua_setfield(L, -2, field);
    }
}
