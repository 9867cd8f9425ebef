// The director.
#include "methods.h"
#include "values.h"

static const char *const roles[] = {"wanderer", "mob", "special", "boss", "cache", NULL};

// Pushes a field of the table at `index`, and gives where it now is.
static int field(lua_State *L, int index, const char *name) {
    if (!lua_istable(L, index)) {
        luaL_error(L, "expected a table with \"%s\", not a %s value", name, luaL_typename(L, index));
    }
    lua_getfield(L, index, name);
    return lua_gettop(L);
}

static uint32_t whole_field(lua_State *L, int index, const char *name) {
    return sl_whole(L, field(L, index, name), name);
}

// Reads the value at `index`. It may leave things on the stack.
typedef void reader(lua_State *L, int index, void *item);

// The list at `index`, as an array in a new userdata on the stack.
static const void *read_list(lua_State *L, int index, const char *what, reader *read, size_t item_size, size_t *count) {
    char *items = sl_array(L, index, what, item_size, count);
    const int top = lua_gettop(L);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        read(L, top + 1, items + i * item_size);
        lua_settop(L, top);
    }
    return items;
}

// One of the level's lists, which may be left out.
static const void *read_part(lua_State *L, const char *name, reader *read, size_t item_size, size_t *count) {
    const int index = field(L, 2, name);
    const void *items = lua_isnil(L, index) ? NULL : read_list(L, index, name, read, item_size, count);
    lua_remove(L, index);
    return items;
}

static void read_area(lua_State *L, int index, void *item) {
    sayso_area *area = item;
    area->id = whole_field(L, index, "id");
    const int height = field(L, index, "height");
    area->height = lua_isnil(L, height) ? 0 : sl_float(L, height, "height");
    area->is_safe = lua_toboolean(L, field(L, index, "safe")) != 0;
}

static void read_link(lua_State *L, int index, void *item) {
    sayso_link *link = item;
    link->from = whole_field(L, index, "from");
    link->to = whole_field(L, index, "to");
    link->length = sl_float(L, field(L, index, "length"), "length");
}

static void read_cache(lua_State *L, int index, void *item) {
    sayso_cache *cache = item;
    cache->spot = whole_field(L, index, "spot");
    cache->area = whole_field(L, index, "area");
    cache->kind = sl_word(L, lua_touserdata(L, 1), field(L, index, "kind"));
}

static void read_area_id(lua_State *L, int index, void *item) {
    *(uint32_t *)item = sl_whole(L, index, "an area");
}

static void read_player(lua_State *L, int index, void *item) {
    if (!lua_isinteger(L, index)) {
        luaL_error(L, "a player must be an integer id, not %s", luaL_tolstring(L, index, NULL));
    }
    *(uint64_t *)item = (uint64_t)lua_tointeger(L, index);
}

// start_director(level, players, seed)
static int start_director(lua_State *L) {
    sl_runtime *self = sl_self(L, 4);
    const uint64_t seed = (uint64_t)luaL_checkinteger(L, 4);
    sayso_level level;
    SAYSO_INIT(level);
    level.start = whole_field(L, 2, "start");
    level.exit = whole_field(L, 2, "exit");
    level.areas = read_part(L, "areas", read_area, sizeof *level.areas, &level.area_count);
    level.links = read_part(L, "links", read_link, sizeof *level.links, &level.link_count);
    level.caches = read_part(L, "caches", read_cache, sizeof *level.caches, &level.cache_count);
    size_t count = 0;
    const uint64_t *players = read_list(L, 3, "the players", read_player, sizeof *players, &count);
    SL_CALL(sayso_director_start(self->runtime, &level, players, count, seed));
    return 0;
}

static int stop_director(lua_State *L) {
    sl_runtime *self = sl_self(L, 1);
    SL_CALL(sayso_director_stop(self->runtime));
    return 0;
}

// report_player(player, report, area or amount or nil)
static int report_player(lua_State *L) {
    const char *const reports[] = {"joined", "left",    "moved",      "hurt",  "incapacitated",
                                   "kill",   "engaged", "disengaged", "lured", NULL};
    sl_runtime *self = sl_self(L, 4);
    uint64_t player = 0;
    read_player(L, 2, &player);
    const sayso_player_report report = sl_choice(L, 3, "a report", reports);
    const bool has_area = report == SAYSO_PLAYER_JOINED || report == SAYSO_PLAYER_MOVED;
    const bool has_amount = report == SAYSO_PLAYER_HURT || report == SAYSO_PLAYER_KILL;
    const uint32_t area = has_area ? sl_whole(L, 4, "an area") : 0;
    const float amount = has_amount ? sl_float(L, 4, "an amount") : 0;
    SL_CALL(sayso_director_report(self->runtime, player, report, area, amount));
    return 0;
}

// report_gone(spawn, count or nil)
static int report_gone(lua_State *L) {
    sl_runtime *self = sl_self(L, 3);
    const sayso_role role = sl_choice(L, field(L, 2, "role"), "a role", roles);
    const sayso_word kind = sl_word(L, self, field(L, 2, "kind"));
    const uint32_t area = whole_field(L, 2, "area");
    const uint32_t count = lua_isnil(L, 3) ? 1 : sl_whole(L, 3, "a count");
    SL_CALL(sayso_director_report_gone(self->runtime, role, kind, area, count));
    return 0;
}

static int set_in_sight(lua_State *L) {
    sl_runtime *self = sl_self(L, 2);
    size_t count = 0;
    const uint32_t *areas = read_list(L, 2, "the areas", read_area_id, sizeof *areas, &count);
    SL_CALL(sayso_director_set_in_sight(self->runtime, areas, count));
    return 0;
}

// It is refused when no director has been started, which to a script is no mistake.
static bool is_running(lua_State *L, const sl_runtime *self, sayso_director_info *info) {
    SAYSO_INIT(*info);
    const sayso_status status = sayso_director_describe(self->runtime, info);
    return status != SAYSO_ERROR_INVALID && sl_check(L, status);
}

static int spawns(lua_State *L) {
    const char *const sides[] = {"behind", "beside", "ahead"};
    sl_runtime *self = sl_self(L, 1);
    sayso_director_info info;
    sayso_spawn *found = NULL;
    size_t count = 0;
    if (is_running(L, self, &info)) {
        SL_LIST(found, count, sayso_director_spawns, self->runtime);
    }
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        lua_createtable(L, 0, 7);
        sl_set_text(L, "role", roles[found[i].role]);
        sl_set_word(L, self, "kind", found[i].kind);
        sl_set_integer(L, "area", found[i].area);
        sl_set_integer(L, "count", found[i].count);
        sl_set_text(L, "side", sides[found[i].side]);
        if (found[i].role == SAYSO_ROLE_CACHE) {
            sl_set_integer(L, "spot", found[i].spot);
        }
        lua_pushboolean(L, found[i].despawn);
        lua_setfield(L, -2, "despawn");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int director(lua_State *L) {
    const char *const phases[] = {"BuildUp", "SustainPeak", "PeakFade", "Relax"};
    sayso_director_info info;
    if (!is_running(L, sl_self(L, 1), &info)) {
        lua_pushnil(L);
        return 1;
    }
    lua_createtable(L, 0, 4);
    sl_set_text(L, "phase", phases[info.phase]);
    sl_set_integer(L, "intensity", info.intensity);
    sl_set_integer(L, "progress", info.progress);
    sl_set_integer(L, "players", info.players);
    return 1;
}

const luaL_Reg sl_director_methods[] = {
    {"start_director", start_director},
    {"stop_director", stop_director},
    {"report_player", report_player},
    {"report_gone", report_gone},
    {"set_in_sight", set_in_sight},
    {"spawns", spawns},
    {"director", director},
    {NULL, NULL},
};
