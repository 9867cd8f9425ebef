// Facts, memory and bare matches.
#include "methods.h"
#include "values.h"

// matches(facts): a {name, score} for each rule that matches.
static int matches(lua_State *L) {
    enum { USUAL = 32 };
    sl_runtime *self = sl_self(L, 2);
    const sayso_layer facts = sl_facts(L, self, 2, true);
    sayso_scored usual[USUAL];
    sayso_scored *found = usual;
    size_t count = 0;
    sayso_query query;
    SAYSO_INIT(query);
    query.facts = facts.facts;
    query.fact_count = facts.fact_count;
    sayso_status status = sayso_match_all(self->runtime, &query, found, USUAL, &count);
    if (status == SAYSO_ERROR_SHORT_BUFFER) {
        found = lua_newuserdatauv(L, count * sizeof *found, 0);
        status = sayso_match_all(self->runtime, &query, found, count, &count);
    }
    sl_check(L, status);

    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        sayso_rule_info info;
        SAYSO_INIT(info);
        lua_createtable(L, 0, 2);
        sl_check(L, sayso_rule_describe(self->runtime, found[i].rule, &info));
        lua_pushstring(L, info.name);
        lua_setfield(L, -2, "name");
        lua_pushnumber(L, (lua_Number)found[i].score / 1000);
        lua_setfield(L, -2, "score");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// set_fact(owner, key, value)
static int set_fact(lua_State *L) {
    sl_runtime *self = sl_self(L, 4);
    const sayso_fact fact = sl_fact(L, self, sl_key(L, self, 3), 4);
    const sayso_owner owner = sl_owner(L, self, 2);
    SL_CALL(sayso_facts_set(self->runtime, owner, &fact, 1));
    return 0;
}

static sayso_time check_lifetime(lua_State *L, int index) {
    return lua_isnil(L, index) ? SAYSO_NEVER : sl_time(L, index);
}

// remember(owner, key, value, seconds or nil)
static int remember(lua_State *L) {
    sl_runtime *self = sl_self(L, 5);
    const sayso_time lasts = check_lifetime(L, 5);
    const sayso_fact fact = sl_fact(L, self, sl_key(L, self, 3), 4);
    const sayso_owner owner = sl_owner(L, self, 2);
    SL_CALL(sayso_memory_set(self->runtime, owner, fact, lasts));
    return 0;
}

// remember_for(owner, key, index, value, seconds or nil)
static int remember_for(lua_State *L) {
    sl_runtime *self = sl_self(L, 6);
    const sayso_time lasts = check_lifetime(L, 6);
    const sayso_owner owner = sl_owner(L, self, 2);
    const sayso_value index = sl_fact(L, self, 0, 4).value;
    const sayso_fact fact = sl_fact(L, self, sl_key(L, self, 3), 5);
    SL_CALL(sayso_memory_set_for(self->runtime, owner, index, fact, lasts));
    return 0;
}

// recall(owner, key)
static int recall(lua_State *L) {
    sl_runtime *self = sl_self(L, 3);
    const sayso_owner owner = sl_owner(L, self, 2);
    sayso_fact fact = sayso_fact_missing(0);
    if (sl_check(L, sayso_key_find(self->runtime, sl_name(L, 3), &fact.key))) {
        sl_check(L, sayso_memory_get(self->runtime, owner, fact.key, &fact.value));
    }
    sl_push_value(L, self, fact.value);
    return 1;
}

// recall_for(owner, key, index)
static int recall_for(lua_State *L) {
    sl_runtime *self = sl_self(L, 4);
    const sayso_owner owner = sl_owner(L, self, 2);
    sayso_fact fact = sayso_fact_missing(0);
    if (sl_check(L, sayso_key_find(self->runtime, sl_name(L, 3), &fact.key)) && !sl_is_new_word(L, self, 4)) {
        const sayso_value index = sl_fact(L, self, 0, 4).value;
        sl_check(L, sayso_memory_get_for(self->runtime, owner, index, fact.key, &fact.value));
    }
    sl_push_value(L, self, fact.value);
    return 1;
}

static sayso_value world_fact(lua_State *L, sl_runtime *self, sayso_key key) {
    sayso_value value;
    sayso_fact *facts = NULL;
    size_t count = 0;
    sl_check(L, sayso_memory_get(self->runtime, sayso_of_world(), key, &value));
    SL_LIST(facts, count, sayso_facts_list, self->runtime, sayso_of_world());
    for (size_t i = 0; i < count && sayso_value_is_missing(value); i++) {
        value = facts[i].key == key ? facts[i].value : value;
    }
    return value;
}

// fact(key): inside a test, a fact of its query. Outside, one of the world's memory or facts.
static int fact(lua_State *L) {
    sl_runtime *self = luaL_checkudata(L, 1, SL_RUNTIME);
    const char *name = sl_name(L, 2);
    sayso_fact found = sayso_fact_missing(0);
    if (self->moment != NULL) {
        if (sl_check(L, sayso_moment_key_find(self->moment, name, &found.key))) {
            sl_check(L, sayso_moment_fact(self->moment, found.key, &found.value));
        }
    } else if (sl_check(L, sayso_key_find(sl_self(L, 2)->runtime, name, &found.key))) {
        found.value = world_fact(L, self, found.key);
    }
    sl_push_value(L, self, found.value);
    return 1;
}

const luaL_Reg sl_fact_methods[] = {
    {"matches", matches},
    {"set_fact", set_fact},
    {"remember", remember},
    {"remember_for", remember_for},
    {"recall", recall},
    {"recall_for", recall_for},
    {"fact", fact},
    {NULL, NULL},
};
