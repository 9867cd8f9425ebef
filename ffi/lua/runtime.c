// Creating and closing a runtime, and its callbacks.
#include "collector.h"
#include "methods.h"
#include "values.h"

#include <math.h>
#include <stdlib.h>

// The userdata's user values.
enum { ON_TEST = 1, ON_NOTICE };

typedef struct question {
    sayso_word name;
    sayso_answer answer;
} question;

static int ask_test(lua_State *L) {
    question *asked = lua_touserdata(L, 1);
    sl_runtime *self = lua_touserdata(L, 2);
    lua_getiuservalue(L, 2, ON_TEST);
    sl_push_value(L, self, sayso_fact_word(0, asked->name).value);
    lua_call(L, 1, 1);
    asked->answer = lua_isnil(L, -1) ? SAYSO_UNANSWERED : lua_toboolean(L, -1);
    return 0;
}

static sayso_answer on_test(void *user, sayso_word name, const sayso_moment *moment) {
    sl_runtime *self = user;
    question asked = {name, SAYSO_NO};
    self->moment = moment;
    sl_protect(self->call, ask_test, &asked);
    self->moment = NULL;
    return asked.answer;
}

static int give_notice(lua_State *L) {
    lua_getiuservalue(L, 2, ON_NOTICE);
    lua_pushstring(L, *(const char **)lua_touserdata(L, 1));
    lua_call(L, 1, 0);
    return 0;
}

static void on_notice(void *user, uint32_t kind, const char *message) {
    (void)kind;
    sl_protect(((sl_runtime *)user)->call, give_notice, (void *)&message);
}

static void read_capacities(lua_State *L, sayso_config *config) {
#define FIELD(name) {#name, &config->name}
    const struct {
        const char *name;
        uint32_t *place;
    } fields[] = {FIELD(speakers),     FIELD(speaker_facts), FIELD(speaker_memory), FIELD(world_facts),
                  FIELD(world_memory), FIELD(names),         FIELD(marks),          FIELD(used_lines),
                  FIELD(pending),      FIELD(pending_facts), FIELD(cues),           FIELD(conversations),
                  FIELD(members)};
#undef FIELD
    const size_t count = sizeof fields / sizeof *fields;
    luaL_checktype(L, 3, LUA_TTABLE);
    for (lua_pushnil(L); lua_next(L, 3) != 0; lua_pop(L, 1)) {
        const char *name = sl_name(L, -2);
        const lua_Integer room = lua_isinteger(L, -1) ? lua_tointeger(L, -1) : -1;
        size_t i = 0;
        while (i < count && strcmp(fields[i].name, name) != 0) {
            i++;
        }
        if (i == count || room < 0 || room > INT32_MAX) {
            luaL_error(L, "\"%s\" is not a capacity, or is not given a whole number", name);
        } else {
            *fields[i].place = (uint32_t)room;
        }
    }
}

// new(seed, reported, capacities, on_test, on_notice, step_aside, earshot or nil)
static int new_runtime(lua_State *L) {
    sayso_config config;
    SAYSO_INIT(config);
    sl_check(L, sayso_config_default(&config));
    config.seed = (uint64_t)luaL_checkinteger(L, 1);
    config.line_ends = lua_toboolean(L, 2) ? SAYSO_LINES_REPORTED : SAYSO_LINES_TIMED;
    config.when_full = lua_toboolean(L, 6) ? SAYSO_WHEN_FULL_STEP_ASIDE : SAYSO_WHEN_FULL_FAIL;
    config.names = 1U << 14;
    const bool is_unlimited = lua_isnoneornil(L, 7) || lua_tonumber(L, 7) == HUGE_VAL;
    config.earshot = is_unlimited ? config.earshot : sl_float(L, 7, "earshot");
    read_capacities(L, &config);
    sl_collect_if_due(L);

    sl_runtime *self = lua_newuserdatauv(L, sizeof *self, 2);
    *self = (sl_runtime){.runtime = NULL};
    luaL_setmetatable(L, SL_RUNTIME);
    lua_pushvalue(L, 4);
    lua_setiuservalue(L, -2, ON_TEST);
    lua_pushvalue(L, 5);
    lua_setiuservalue(L, -2, ON_NOTICE);

    sayso_host host;
    SAYSO_INIT(host);
    host.user = self;
    host.test = on_test;
    host.notice = on_notice;
    sl_check(L, sayso_runtime_create(&config, &self->runtime));
    sl_check(L, sayso_runtime_set_host(self->runtime, &host));
    // No script can spell a control code.
    sl_check(L, sayso_word_get(self->runtime, "\1", &self->other_word));

    uint64_t bytes = 0;
    sl_check(L, sayso_config_bytes(&config, NULL, 0, &bytes));
    sl_weigh(L, self, (int64_t)bytes);
    return 1;
}

static int close_runtime(lua_State *L) {
    sl_runtime *self = luaL_checkudata(L, 1, SL_RUNTIME);
    if (self->runtime != NULL) {
        sl_check(L, sayso_runtime_destroy(sl_self(L, 1)->runtime));
    }
    sayso_languages_destroy(self->languages);
    sayso_buffer_free(&self->buffer);
    free(self->log.bytes);
    sl_weigh(L, self, -self->weight);
    *self = (sl_runtime){.runtime = NULL};
    return 0;
}

const luaL_Reg sl_runtime_methods[] = {
    {"__gc", close_runtime},
    {"close", close_runtime},
    {NULL, NULL},
};

const luaL_Reg sl_runtime_functions[] = {
    {"new", new_runtime},
    {NULL, NULL},
};
