#include "collector.h"

// Less growth than this is not worth a pause.
#define SLACK (INT64_C(16) << 20)

typedef struct ledger {
    // What all open runtimes hold, and the least that has been since the last collection.
    int64_t held, least;
} ledger;

static const char registry_key = 0;

static ledger *ledger_of(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &registry_key);
    ledger *found = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return found;
}

void sl_open_collector(lua_State *L) {
    if (ledger_of(L) == NULL) {
        *(ledger *)lua_newuserdatauv(L, sizeof(ledger), 0) = (ledger){0, 0};
        lua_rawsetp(L, LUA_REGISTRYINDEX, &registry_key);
    }
}

void sl_weigh(lua_State *L, sl_runtime *self, int64_t bytes) {
    ledger *all = ledger_of(L);
    self->weight += bytes;
    all->held += bytes;
    all->least = all->held < all->least ? all->held : all->least;
}

void sl_collect_if_due(lua_State *L) {
    ledger *all = ledger_of(L);
    const int64_t growth = all->held - all->least;
    // It is not running if the script has stopped it, or inside a finalizer.
    if (growth > SLACK && lua_gc(L, LUA_GCISRUNNING) == 1 && growth > all->least + (int64_t)lua_gc(L, LUA_GCCOUNT) * 1024) {
        lua_gc(L, LUA_GCCOLLECT);
        all->least = all->held;
    }
}
