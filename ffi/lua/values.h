// Lua values as facts, names, times and speakers, and back.
#ifndef SAYSO_LUA_VALUES_H
#define SAYSO_LUA_VALUES_H

#include "calls.h"

#define SL_SPEAKER "sayso.speaker"

const char *sl_name(lua_State *L, int index);
// For nil, null.
const char *sl_optional_name(lua_State *L, int index);
sayso_time sl_time(lua_State *L, int index);
// These three call the value `what` in their errors.
float sl_float(lua_State *L, int index, const char *what);
uint32_t sl_whole(lua_State *L, int index, const char *what);
// The position of a string in `choices`, which ends in a null.
uint32_t sl_choice(lua_State *L, int index, const char *what, const char *const *choices);
// Room for the items of the list at `index`, in a new userdata on the stack.
void *sl_array(lua_State *L, int index, const char *what, size_t item_size, size_t *count);

sayso_key sl_key(lua_State *L, sl_runtime *self, int index);
sayso_word sl_word(lua_State *L, sl_runtime *self, int index);
sayso_speaker sl_speaker(lua_State *L, sl_runtime *self, int index);
// For nil, 0.
sayso_word sl_optional_word(lua_State *L, sl_runtime *self, int index);
sayso_speaker sl_optional_speaker(lua_State *L, sl_runtime *self, int index);
// A list of them, in a new userdata on the stack.
const sayso_speaker *sl_speakers(lua_State *L, sl_runtime *self, int index, size_t *count);
// A speaker, or for nil the world.
sayso_owner sl_owner(lua_State *L, sl_runtime *self, int index);
// The fact of `key` and the value at `index`.
sayso_fact sl_fact(lua_State *L, sl_runtime *self, sayso_key key, int index);
// Whether the value at `index` is a string that sl_fact would add to the names.
bool sl_is_new_word(lua_State *L, sl_runtime *self, int index);
// The table at `index`, or nil, as an array in a new userdata on the stack. A bare match keeps no
// facts, so for one of those no names are added, and any Lua value will do.
sayso_layer sl_facts(lua_State *L, sl_runtime *self, int index, bool is_bare);

void sl_push_speaker(lua_State *L, uint64_t id, const char *name);
void sl_push_value(lua_State *L, sl_runtime *self, sayso_value value);

// These set a field of the table on top of the stack.
void sl_set_text(lua_State *L, const char *field, const char *text);
// "" is left out.
void sl_set_name(lua_State *L, const char *field, const char *name);
void sl_set_word(lua_State *L, sl_runtime *self, const char *field, sayso_word word);
void sl_set_integer(lua_State *L, const char *field, lua_Integer integer);
// In seconds. SAYSO_NEVER is left out.
void sl_set_time(lua_State *L, const char *field, sayso_time time);

#endif
