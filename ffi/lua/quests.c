// Quests and the journal.
#include "languages.h"
#include "methods.h"
#include "values.h"

static void set_status(lua_State *L, sayso_quest_status status) {
    const char *const statuses[] = {"waiting", "early", "enabled", "active", "succeeded", "failed", "closed"};
    sl_set_text(L, "status", statuses[status]);
}

static void push_points(lua_State *L, const sayso_point *points, size_t count) {
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        lua_createtable(L, 0, 6);
        sl_set_text(L, "quest", points[i].quest);
        set_status(L, points[i].status);
        if (*points[i].name != '\0') {
            sl_set_text(L, "point", points[i].name);
            sl_set_name(L, "subquest", points[i].subquest);
            sl_set_integer(L, "count", points[i].count);
            sl_set_integer(L, "times", points[i].times);
        }
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static void push_quest(lua_State *L, sl_runtime *self, const sayso_quest *quest) {
    sayso_point *points = NULL;
    size_t count = 0;
    SL_LIST(points, count, sayso_quest_points, self->runtime, quest->name);
    lua_createtable(L, 0, 5);
    sl_set_text(L, "name", quest->name);
    sl_set_name(L, "parent", quest->parent);
    set_status(L, quest->status);
    if (*quest->title != '\0') {
        sl_push_translation(L, self, SAYSO_STRING_QUEST, quest->name, quest->title, 0);
        lua_setfield(L, -2, "title");
    }
    push_points(L, points, count);
    lua_setfield(L, -2, "points");
    lua_remove(L, -2);
}

static int sync_story(lua_State *L) {
    sl_runtime *self = sl_self(L, 1);
    SL_CALL(sayso_story_sync(self->runtime));
    return 0;
}

static int push_changes(lua_State *L) {
    const sl_runtime *self = lua_touserdata(L, 1);
    sayso_point *changes = NULL;
    size_t count = 0;
    SL_LIST(changes, count, sayso_story_changes, self->runtime);
    push_points(L, changes, count);
    return 1;
}

// event(speaker or nil, concept, facts or nil): what it changed.
static int event(lua_State *L) {
    sl_runtime *self = sl_self(L, 4);
    const sayso_speaker speaker = sl_optional_speaker(L, self, 2);
    const sayso_word concept_id = sl_word(L, self, 3);
    const sayso_layer facts = sl_facts(L, self, 4, false);
    SL_CALL(sayso_story_event(self->runtime, concept_id, facts.facts, facts.fact_count, speaker));
    return sl_hold(L, 1, push_changes);
}

static int push_quests(lua_State *L) {
    sl_runtime *self = lua_touserdata(L, 1);
    sayso_quest *found = NULL;
    size_t count = 0;
    SL_LIST(found, count, sayso_quest_list, self->runtime);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        push_quest(L, self, &found[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int quests(lua_State *L) {
    return sl_hold(L, 1, push_quests);
}

static int push_named_quest(lua_State *L) {
    sl_runtime *self = lua_touserdata(L, 1);
    sayso_quest found;
    if (!sl_check(L, sayso_quest_find(self->runtime, sl_name(L, 2), &found))) {
        return 0;
    }
    push_quest(L, self, &found);
    return 1;
}

static int quest(lua_State *L) {
    return sl_hold(L, 2, push_named_quest);
}

static int explain_quest(lua_State *L) {
    sl_runtime *self = sl_self(L, 2);
    const char *name = sl_name(L, 2);
    if (!sl_check(L, sayso_quest_explain(self->runtime, name, sl_empty_buffer(self)))) {
        lua_pushnil(L);
        return 1;
    }
    return sl_push_buffer(L, self);
}

static int push_journal(lua_State *L) {
    sl_runtime *self = lua_touserdata(L, 1);
    const sayso_speaker listener = sl_optional_speaker(L, self, 2);
    sayso_journal_entry *entries = NULL;
    size_t count = 0;
    SL_LIST(entries, count, sayso_story_journal, self->runtime);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        lua_createtable(L, 0, 6);
        sl_set_text(L, "name", entries[i].name);
        sl_push_translation(L, self, SAYSO_STRING_JOURNAL, entries[i].name, entries[i].text, listener);
        lua_setfield(L, -2, "text");
        sl_set_text(L, "quest", entries[i].quest);
        sl_set_name(L, "point", entries[i].point);
        set_status(L, entries[i].status);
        sl_set_time(L, "time", entries[i].time);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// journal(listener or nil)
static int journal(lua_State *L) {
    return sl_hold(L, 2, push_journal);
}

const luaL_Reg sl_quest_methods[] = {
    {"sync_story", sync_story},
    {"event", event},
    {"quests", quests},
    {"quest", quest},
    {"explain_quest", explain_quest},
    {"journal", journal},
    {NULL, NULL},
};
