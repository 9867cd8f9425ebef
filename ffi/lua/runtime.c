// The runtime's methods and callbacks.
#include "module.h"

// The userdata's user values.
enum { ON_TEST = 1, ON_NOTICE };

static sl_runtime *check_self(lua_State *L) {
    sl_runtime *self = luaL_checkudata(L, 1, SL_RUNTIME);
    if (self->runtime == NULL) {
        luaL_error(L, "these rules are closed");
    }
    if (self->call != NULL) {
        luaL_error(L, "the rules cannot be used from inside one of their callbacks");
    }
    return self;
}

static int finish(lua_State *L, sl_runtime *self, sayso_status status) {
    const bool failed = self->call->failed;
    self->call = NULL;
    return failed ? lua_error(L) : sl_check(L, status);
}

// Makes a call that may call back. Its arguments must not raise errors.
#define CALL(expression) (self->call = &(sl_call){L, false}, finish(L, self, (expression)))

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

// new(seed, reported, capacities, on_test, on_notice, step_aside)
static int new_runtime(lua_State *L) {
    sayso_config config;
    SAYSO_INIT(config);
    sl_check(L, sayso_config_default(&config));
    config.seed = (uint64_t)luaL_checkinteger(L, 1);
    config.line_ends = lua_toboolean(L, 2) ? SAYSO_LINES_REPORTED : SAYSO_LINES_TIMED;
    config.when_full = lua_toboolean(L, 6) ? SAYSO_WHEN_FULL_STEP_ASIDE : SAYSO_WHEN_FULL_FAIL;
    config.names = 1U << 14;
    read_capacities(L, &config);

    sl_runtime *self = lua_newuserdatauv(L, sizeof *self, 2);
    *self = (sl_runtime){NULL, NULL, NULL, {NULL, 0, 0}, 0};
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
    return 1;
}

static int close_runtime(lua_State *L) {
    sl_runtime *self = luaL_checkudata(L, 1, SL_RUNTIME);
    if (self->runtime != NULL) {
        sl_check(L, sayso_runtime_destroy(check_self(L)->runtime));
    }
    self->runtime = NULL;
    sayso_buffer_free(&self->buffer);
    return 0;
}

static sayso_mount check_mount(lua_State *L, int index) {
    const lua_Integer mount = luaL_checkinteger(L, index);
    return mount > 0 && mount <= UINT32_MAX ? (sayso_mount)mount : 0;
}

// mount(database, mount to reload or nil)
static int mount(lua_State *L) {
    sl_runtime *self = check_self(L);
    sayso_database **database = luaL_checkudata(L, 2, SL_DATABASE);
    const bool is_new = lua_isnoneornil(L, 3);
    sayso_mount handle = is_new ? 0 : check_mount(L, 3);
    CALL(is_new ? sayso_runtime_mount(self->runtime, *database, &handle) : sayso_runtime_reload(self->runtime, handle, *database));
    lua_pushinteger(L, handle);
    return 1;
}

static int unmount(lua_State *L) {
    sl_check(L, sayso_runtime_unmount(check_self(L)->runtime, check_mount(L, 2)));
    return 0;
}

// matches(facts): a {name, score} for each rule that matches.
static int matches(lua_State *L) {
    enum { USUAL = 32 };
    sl_runtime *self = check_self(L);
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

// add_speaker(id, name)
static int add_speaker(lua_State *L) {
    sl_runtime *self = check_self(L);
    const uint64_t id = (uint64_t)luaL_checkinteger(L, 2);
    sayso_speaker speaker = 0;
    sl_check(L, sayso_speaker_add(self->runtime, id, sl_word(L, self, 3), &speaker));
    sl_push_speaker(L, id, sl_name(L, 3));
    return 1;
}

static int find_speaker(lua_State *L) {
    sl_runtime *self = check_self(L);
    sayso_speaker speaker = 0;
    sl_check(L, sayso_speaker_find(self->runtime, (uint64_t)luaL_checkinteger(L, 2), &speaker));
    sl_push_value(L, self, sayso_fact_speaker(0, speaker).value);
    return 1;
}

static int remove_speaker(lua_State *L) {
    sl_runtime *self = check_self(L);
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    CALL(sayso_speaker_remove(self->runtime, speaker));
    return 0;
}

// set_fact(owner, key, value)
static int set_fact(lua_State *L) {
    sl_runtime *self = check_self(L);
    const sayso_fact fact = sl_fact(L, self, sl_key(L, self, 3), 4);
    sl_check(L, sayso_facts_set(self->runtime, sl_owner(L, self, 2), &fact, 1));
    return 0;
}

// remember(owner, key, value, seconds or nil)
static int remember(lua_State *L) {
    sl_runtime *self = check_self(L);
    const sayso_time lasts = lua_isnoneornil(L, 5) ? SAYSO_NEVER : sl_time(L, 5);
    const sayso_fact fact = sl_fact(L, self, sl_key(L, self, 3), 4);
    sl_check(L, sayso_memory_set(self->runtime, sl_owner(L, self, 2), fact, lasts));
    return 0;
}

// recall(owner, key)
static int recall(lua_State *L) {
    sl_runtime *self = check_self(L);
    const sayso_owner owner = sl_owner(L, self, 2);
    sayso_fact fact = sayso_fact_missing(0);
    if (sl_check(L, sayso_key_find(self->runtime, sl_name(L, 3), &fact.key))) {
        sl_check(L, sayso_memory_get(self->runtime, owner, fact.key, &fact.value));
    }
    sl_push_value(L, self, fact.value);
    return 1;
}

static sayso_value world_fact(lua_State *L, sl_runtime *self, sayso_key key) {
    sayso_value value;
    size_t count = 0;
    sl_check(L, sayso_memory_get(self->runtime, sayso_of_world(), key, &value));
    sl_check(L, sayso_facts_list(self->runtime, sayso_of_world(), NULL, 0, &count));
    sayso_fact *facts = lua_newuserdatauv(L, count * sizeof *facts, 0);
    sl_check(L, sayso_facts_list(self->runtime, sayso_of_world(), facts, count, &count));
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
    } else if (sl_check(L, sayso_key_find(check_self(L)->runtime, name, &found.key))) {
        found.value = world_fact(L, self, found.key);
    }
    sl_push_value(L, self, found.value);
    return 1;
}

// From the arguments speaker, concept and facts.
static sayso_request check_request(lua_State *L, sl_runtime *self) {
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    const sayso_word concept_id = sl_word(L, self, 3);
    const sayso_layer facts = sl_facts(L, self, 4, false);
    return (sayso_request){speaker, concept_id, facts.facts, facts.fact_count};
}

static int raise_concept(lua_State *L) {
    const char *const kinds[] = {"silence", "spoken", "waiting", "dropped"};
    sl_runtime *self = check_self(L);
    const sayso_request request = check_request(L, self);
    sayso_outcome outcome;
    CALL(sayso_raise(self->runtime, &request, &outcome));
    lua_pushstring(L, kinds[outcome.kind]);
    return 1;
}

static sayso_buffer *empty_buffer(sl_runtime *self) {
    sayso_buffer_free(&self->buffer);
    return &self->buffer;
}

static int push_buffer(lua_State *L, sl_runtime *self) {
    lua_pushlstring(L, self->buffer.data, self->buffer.length);
    empty_buffer(self);
    return 1;
}

// explain(speaker, concept, facts, rule or nil)
static int explain(lua_State *L) {
    sl_runtime *self = check_self(L);
    const char *rule = lua_isnoneornil(L, 5) ? NULL : sl_name(L, 5);
    const sayso_request request = check_request(L, self);
    return CALL(sayso_request_explain(self->runtime, &request, rule, 3, empty_buffer(self))) ? push_buffer(L, self) : 0;
}

static int advance(lua_State *L) {
    sl_runtime *self = check_self(L);
    const sayso_time elapsed = sl_time(L, 2);
    CALL(sayso_advance(self->runtime, elapsed));
    return 0;
}

static void push_text(lua_State *L, sl_runtime *self, const sayso_cue *cue) {
    size_t size = 0;
    sl_check(L, sayso_cue_text(self->runtime, cue, NULL, 0, &size));
    luaL_Buffer buffer;
    char *text = luaL_buffinitsize(L, &buffer, size);
    sl_check(L, sayso_cue_text(self->runtime, cue, text, size, NULL));
    luaL_pushresultsize(&buffer, size - 1);
}

static void set_text(lua_State *L, const char *field, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, field);
}

static void push_payload(lua_State *L, sl_runtime *self, const sayso_cue *cue) {
    size_t count = 0;
    sl_check(L, sayso_cue_payload(self->runtime, cue, NULL, 0, &count));
    sayso_field *fields = lua_newuserdatauv(L, count * sizeof *fields, 0);
    sl_check(L, sayso_cue_payload(self->runtime, cue, fields, count, &count));
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        if (fields[i].text != NULL) {
            lua_pushstring(L, fields[i].text);
        } else {
            sl_push_value(L, self, fields[i].value);
        }
        lua_setfield(L, -2, fields[i].name);
    }
    lua_remove(L, -2);
}

static int push_next_cue(lua_State *L) {
    const char *const kinds[] = {NULL, "chosen", "started", "stopped"};
    const char *const reasons[] = {NULL,  "ended",  "interrupted", "replaced",    "speaker gone",
                                   "cut", "failed", "unmounted",   "voice stolen"};
    sl_runtime *self = lua_touserdata(L, 1);
    const char *name = NULL;
    sayso_cue cue;
    SAYSO_INIT(cue);
    if (!sl_check(L, sayso_poll(self->runtime, &cue))) {
        return 0;
    }
    lua_createtable(L, 0, 11);
    set_text(L, "kind", kinds[cue.kind]);
    set_text(L, "reason", reasons[cue.stop_reason]);
    set_text(L, "rule", cue.rule_name);
    set_text(L, "line", cue.line_name);
    push_text(L, self, &cue);
    lua_setfield(L, -2, "text");
    sl_check(L, sayso_word_name(self->runtime, cue.concept_id, &name));
    set_text(L, "concept", name);
    sl_check(L, sayso_word_name(self->runtime, cue.speaker_name, &name));
    sl_push_speaker(L, cue.speaker_id, name);
    lua_setfield(L, -2, "speaker");
    lua_pushnumber(L, (lua_Number)cue.time / (lua_Number)SAYSO_SECOND);
    lua_setfield(L, -2, "time");
    lua_pushinteger(L, (lua_Integer)cue.ticket);
    lua_setfield(L, -2, "ticket");
    push_payload(L, self, &cue);
    lua_setfield(L, -2, "payload");
    return 1;
}

// Counts as a call under way, so that no finalizer can unmount the strings that it is copying.
static int poll_cue(lua_State *L) {
    sl_runtime *self = check_self(L);
    sl_call call = {L, false};
    self->call = &call;
    lua_pushcfunction(L, push_next_cue);
    lua_pushvalue(L, 1);
    call.failed = lua_pcall(L, 1, 1, 0) != LUA_OK;
    return finish(L, self, SAYSO_OK);
}

// stop_line(ticket, is_cut)
static int stop_line(lua_State *L) {
    sl_runtime *self = check_self(L);
    const sayso_ticket ticket = (sayso_ticket)luaL_checkinteger(L, 2);
    CALL((lua_toboolean(L, 3) ? sayso_line_cut : sayso_line_end)(self->runtime, ticket));
    return 0;
}

static int save(lua_State *L) {
    sl_runtime *self = check_self(L);
    sl_check(L, sayso_save(self->runtime, empty_buffer(self)));
    return push_buffer(L, self);
}

static int load(lua_State *L) {
    sl_runtime *self = check_self(L);
    size_t length = 0;
    const char *bytes = luaL_checklstring(L, 2, &length);
    CALL(sayso_load(self->runtime, bytes, length, empty_buffer(self)));
    return push_buffer(L, self);
}

void sl_open_runtimes(lua_State *L) {
    const luaL_Reg methods[] = {
        {"__gc", close_runtime},
        {"close", close_runtime},
        {"mount", mount},
        {"unmount", unmount},
        {"matches", matches},
        {"add_speaker", add_speaker},
        {"find_speaker", find_speaker},
        {"remove_speaker", remove_speaker},
        {"set_fact", set_fact},
        {"remember", remember},
        {"recall", recall},
        {"fact", fact},
        {"raise", raise_concept},
        {"explain", explain},
        {"advance", advance},
        {"poll", poll_cue},
        {"stop_line", stop_line},
        {"save", save},
        {"load", load},
        {NULL, NULL},
    };
    sl_define(L, SL_RUNTIME, methods);
    lua_pushcfunction(L, new_runtime);
    lua_setfield(L, -2, "new");
}
