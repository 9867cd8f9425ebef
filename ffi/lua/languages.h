// Language packs, and the texts other than lines that they translate.
#ifndef SAYSO_LUA_LANGUAGES_H
#define SAYSO_LUA_LANGUAGES_H

#include "calls.h"

// Pushes what sayso_languages_string gives, or else `source`. Call it under sl_hold.
void sl_push_translation(lua_State *L, sl_runtime *self, uint32_t kind, const char *name, const char *source, sayso_speaker listener);

#endif
