#include "languages.h"
#include "collector.h"
#include "methods.h"
#include "values.h"

static sayso_languages *languages_of(lua_State *L, sl_runtime *self) {
    if (self->languages == NULL) {
        sl_check(L, sayso_languages_create(&self->languages));
    }
    return self->languages;
}

void sl_push_translation(lua_State *L, sl_runtime *self, uint32_t kind, const char *name, const char *source, sayso_speaker listener) {
    const int top = lua_gettop(L);
    char *text = NULL;
    size_t size = 0;
    const bool is_translated = self->languages != NULL &&
                               SL_LIST(text, size, sayso_languages_string, self->runtime, self->languages, kind, name, source, listener);
    lua_pushstring(L, is_translated ? text : source);
    lua_copy(L, -1, top + 1);
    lua_settop(L, top + 1);
}

// mount_pack(bytes)
static int mount_pack(lua_State *L) {
    sl_collect_if_due(L);
    sl_runtime *self = sl_self(L, 2);
    size_t length = 0;
    luaL_checktype(L, 2, LUA_TSTRING);
    const char *bytes = lua_tolstring(L, 2, &length);
    sayso_languages *languages = languages_of(L, self);
    sayso_pack *pack = NULL;
    sl_check(L, sayso_pack_open(bytes, length, SAYSO_OPEN_COPY, &pack));
    sl_check(L, sayso_languages_mount(languages, pack));
    // Nothing says how much an unmount frees, so a pack is counted until the runtime is closed.
    sl_weigh(L, self, (int64_t)length);
    return 0;
}

// unmount_packs(database or nil, language or nil)
static int unmount_packs(lua_State *L) {
    sl_runtime *self = sl_self(L, 3);
    const char *database = sl_optional_name(L, 2);
    const char *language = sl_optional_name(L, 3);
    sl_check(L, sayso_languages_unmount(languages_of(L, self), database, language));
    return 0;
}

static int choose(lua_State *L, sayso_status (*set)(sayso_languages *, const char *)) {
    sl_runtime *self = sl_self(L, 2);
    const char *tags = sl_optional_name(L, 2);
    sl_check(L, set(languages_of(L, self), tags != NULL ? tags : ""));
    return 0;
}

static int set_subtitles(lua_State *L) {
    return choose(L, sayso_languages_set_subtitles);
}

static int set_voice(lua_State *L) {
    return choose(L, sayso_languages_set_voice);
}

static int push_known_name(lua_State *L) {
    sl_runtime *self = lua_touserdata(L, 1);
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    const sayso_speaker listener = sl_speaker(L, self, 3);
    const char *name = NULL;
    sl_check(L, sayso_speaker_known_as(self->runtime, speaker, listener, &name));
    sl_push_translation(L, self, SAYSO_STRING_NAME, name, name, listener);
    return 1;
}

// known_as(speaker, listener)
static int known_as(lua_State *L) {
    return sl_hold(L, 3, push_known_name);
}

const luaL_Reg sl_language_methods[] = {
    {"mount_pack", mount_pack},
    {"unmount_packs", unmount_packs},
    {"set_subtitles", set_subtitles},
    {"set_voice", set_voice},
    {"known_as", known_as},
    {NULL, NULL},
};
