// What each file gives the Lua half: methods of a userdata, and functions of `core`.
#ifndef SAYSO_LUA_METHODS_H
#define SAYSO_LUA_METHODS_H

#include <lauxlib.h>

extern const luaL_Reg sl_database_functions[], sl_database_methods[], sl_runtime_functions[];

// The runtime's.
extern const luaL_Reg sl_runtime_methods[], sl_mount_methods[], sl_fact_methods[], sl_speaker_methods[], sl_speech_methods[],
    sl_cue_methods[], sl_scene_methods[], sl_language_methods[], sl_save_methods[], sl_quest_methods[], sl_director_methods[];

#endif
