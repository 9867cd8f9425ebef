// Conversations, scenes and stimuli.
#include "methods.h"
#include "values.h"

// begin_conversation(name, members, scene or nil)
static int begin_conversation(lua_State *L) {
    sl_runtime *self = sl_self(L, 4);
    size_t count = 0;
    const sayso_speaker *members = sl_speakers(L, self, 3, &count);
    const sayso_word name = sl_word(L, self, 2);
    const sayso_word scene = sl_optional_word(L, self, 4);
    sayso_conversation conversation = 0;
    SL_CALL(sayso_conversation_begin(self->runtime, name, members, count, scene, &conversation));
    lua_pushinteger(L, (lua_Integer)conversation);
    return 1;
}

static int end_conversation(lua_State *L) {
    sl_runtime *self = sl_self(L, 2);
    const sayso_conversation conversation = (sayso_conversation)luaL_checkinteger(L, 2);
    SL_CALL(sayso_conversation_end(self->runtime, conversation));
    return 0;
}

// conversation(speaker): the one that counts, and its name.
static int conversation(lua_State *L) {
    sl_runtime *self = sl_self(L, 2);
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    sayso_membership *memberships = NULL;
    size_t count = 0;
    SL_LIST(memberships, count, sayso_speaker_conversations, self->runtime, speaker);
    if (count == 0) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushinteger(L, (lua_Integer)memberships->conversation);
    sl_push_value(L, self, sayso_fact_word(0, memberships->name).value);
    return 2;
}

static int with_scene(lua_State *L, sayso_status (*change)(sayso_runtime *, sayso_word)) {
    sl_runtime *self = sl_self(L, 2);
    const sayso_word scene = sl_word(L, self, 2);
    SL_CALL(change(self->runtime, scene));
    return 0;
}

static int open_scene(lua_State *L) {
    return with_scene(L, sayso_scene_open);
}

static int close_scene(lua_State *L) {
    return with_scene(L, sayso_scene_close);
}

// stimulate(perceivers, concept, facts or nil)
static int stimulate(lua_State *L) {
    sl_runtime *self = sl_self(L, 4);
    size_t count = 0;
    const sayso_speaker *perceivers = sl_speakers(L, self, 2, &count);
    const sayso_word concept_id = sl_word(L, self, 3);
    const sayso_layer facts = sl_facts(L, self, 4, false);
    SL_CALL(sayso_stimulate(self->runtime, concept_id, facts.facts, facts.fact_count, perceivers, count));
    return 0;
}

static int with_speaker(lua_State *L, sayso_status (*change)(sayso_runtime *, sayso_speaker)) {
    sl_runtime *self = sl_self(L, 2);
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    SL_CALL(change(self->runtime, speaker));
    return 0;
}

static int report_safe_moment(lua_State *L) {
    return with_speaker(L, sayso_speaker_report_safe_moment);
}

static int abandon_talk(lua_State *L) {
    return with_speaker(L, sayso_speaker_abandon_talk);
}

const luaL_Reg sl_scene_methods[] = {
    {"begin_conversation", begin_conversation},
    {"end_conversation", end_conversation},
    {"conversation", conversation},
    {"open_scene", open_scene},
    {"close_scene", close_scene},
    {"stimulate", stimulate},
    {"report_safe_moment", report_safe_moment},
    {"abandon_talk", abandon_talk},
    {NULL, NULL},
};
