// Cues as tables.
#include "methods.h"
#include "values.h"

static void push_payload(lua_State *L, sl_runtime *self, const sayso_cue *cue) {
    size_t count = 0;
    sayso_field *fields = NULL;
    SL_LIST(fields, count, sayso_cue_payload, self->runtime, cue);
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

// Sets the cue's subtitle and voice. Where there is no translation, the subtitle is its text.
static void translate(lua_State *L, sl_runtime *self, const sayso_cue *cue, sayso_speaker listener) {
    const int table = lua_gettop(L);
    char *text = NULL;
    size_t size = 0;
    if (self->languages != NULL && SL_LIST(text, size, sayso_cue_subtitle, self->runtime, self->languages, cue, listener)) {
        lua_pushstring(L, text);
    } else {
        lua_getfield(L, table, "text");
    }
    lua_setfield(L, table, "subtitle");

    sayso_voice voice;
    SAYSO_INIT(voice);
    if (self->languages != NULL && SL_LIST(text, size, sayso_cue_voice, self->runtime, self->languages, cue, listener, &voice)) {
        lua_createtable(L, 0, 4);
        sl_set_text(L, "language", voice.language);
        sl_set_name(L, "audio", text);
        sl_set_time(L, "duration", voice.duration);
        if (voice.point_of_no_return >= 0) {
            lua_pushnumber(L, voice.point_of_no_return);
            lua_setfield(L, -2, "point_of_no_return");
        }
        lua_setfield(L, table, "voice");
    }
    lua_settop(L, table);
}

static int push_cue(lua_State *L, sl_runtime *self, const sayso_cue *cue, sayso_speaker listener) {
    const char *const kinds[] = {NULL, "chosen", "started", "stopped"};
    const char *const reasons[] = {NULL,  "ended",  "interrupted", "replaced",    "speaker gone",
                                   "cut", "failed", "unmounted",   "voice stolen"};
    const char *name = NULL;
    char *text = NULL;
    size_t size = 0;
    const bool has_text = SL_LIST(text, size, sayso_cue_text, self->runtime, cue);
    lua_createtable(L, 0, 12);
    sl_set_text(L, "kind", kinds[cue->kind]);
    sl_set_text(L, "reason", reasons[cue->stop_reason]);
    sl_set_text(L, "rule", cue->rule_name);
    sl_set_text(L, "line", cue->line_name);
    sl_set_text(L, "text", has_text ? text : "");
    sl_set_word(L, self, "concept", cue->concept_id);
    sl_check(L, sayso_word_name(self->runtime, cue->speaker_name, &name));
    sl_push_speaker(L, cue->speaker_id, name);
    lua_setfield(L, -2, "speaker");
    sl_set_time(L, "time", cue->time);
    sl_set_integer(L, "ticket", (lua_Integer)cue->ticket);
    push_payload(L, self, cue);
    lua_setfield(L, -2, "payload");
    translate(L, self, cue, listener);
    return 1;
}

static int push_next_cue(lua_State *L) {
    sl_runtime *self = lua_touserdata(L, 1);
    const sayso_speaker listener = sl_optional_speaker(L, self, 2);
    sayso_cue cue;
    SAYSO_INIT(cue);
    return sl_check(L, sayso_poll(self->runtime, &cue)) ? push_cue(L, self, &cue, listener) : 0;
}

// poll(listener or nil)
static int poll_cue(lua_State *L) {
    return sl_hold(L, 2, push_next_cue);
}

static int push_current_line(lua_State *L) {
    sl_runtime *self = lua_touserdata(L, 1);
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    const sayso_speaker listener = sl_optional_speaker(L, self, 3);
    sayso_cue cue;
    SAYSO_INIT(cue);
    return sl_check(L, sayso_speaker_current_line(self->runtime, speaker, &cue)) ? push_cue(L, self, &cue, listener) : 0;
}

// current_line(speaker, listener or nil)
static int current_line(lua_State *L) {
    return sl_hold(L, 3, push_current_line);
}

const luaL_Reg sl_cue_methods[] = {
    {"poll", poll_cue},
    {"current_line", current_line},
    {NULL, NULL},
};
