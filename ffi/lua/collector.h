// Collecting dropped runtimes, whose memory Lua does not count.
//
// A step of the collector would not do: in generational mode it never reaches a runtime that has
// grown old. So this keeps its own count, and asks for a full collection at the pace that Lua
// would if the memory were its own.
#ifndef SAYSO_LUA_COLLECTOR_H
#define SAYSO_LUA_COLLECTOR_H

#include "calls.h"

void sl_open_collector(lua_State *L);
// Counts so many more bytes, or fewer, for a runtime. It runs no finalizer.
void sl_weigh(lua_State *L, sl_runtime *self, int64_t bytes);
// To be called before taking more memory. It may run finalizers.
void sl_collect_if_due(lua_State *L);

#endif
