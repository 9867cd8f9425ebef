// Mounting databases.
#include "collector.h"
#include "database.h"
#include "methods.h"
#include "values.h"

static sayso_mount check_mount(lua_State *L, int index) {
    const lua_Integer mount = luaL_checkinteger(L, index);
    return mount > 0 && mount <= UINT32_MAX ? (sayso_mount)mount : 0;
}

// The size of a mount's database, or 0 if there is no such mount.
static int64_t weight_of(const sl_runtime *self, sayso_mount mount) {
    sayso_database_info info;
    SAYSO_INIT(info);
    return mount != 0 && sayso_mount_describe(self->runtime, mount, &info) == SAYSO_OK ? (int64_t)info.length : 0;
}

// mount(database, mount to reload or nil)
static int mount(lua_State *L) {
    sl_collect_if_due(L);
    sl_runtime *self = sl_self(L, 3);
    const sayso_database *database = ((sl_database *)luaL_checkudata(L, 2, SL_DATABASE))->database;
    const bool is_new = lua_isnil(L, 3);
    sayso_mount handle = is_new ? 0 : check_mount(L, 3);
    const int64_t before = weight_of(self, handle);
    SL_CALL(is_new ? sayso_runtime_mount(self->runtime, database, &handle) : sayso_runtime_reload(self->runtime, handle, database));
    sl_weigh(L, self, weight_of(self, handle) - before);
    lua_pushinteger(L, handle);
    return 1;
}

static int unmount(lua_State *L) {
    sl_runtime *self = sl_self(L, 2);
    const sayso_mount handle = check_mount(L, 2);
    const int64_t before = weight_of(self, handle);
    SL_CALL(sayso_runtime_unmount(self->runtime, handle));
    sl_weigh(L, self, -before);
    return 0;
}

static int push_databases(lua_State *L) {
    const sl_runtime *self = lua_touserdata(L, 1);
    sayso_mount *mounts = NULL;
    size_t count = 0;
    luaL_checktype(L, 2, LUA_TTABLE);
    SL_LIST(mounts, count, sayso_mount_list, self->runtime);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        sayso_database_info info;
        SAYSO_INIT(info);
        sl_check(L, sayso_mount_describe(self->runtime, mounts[i], &info));
        const bool is_known = lua_rawgeti(L, 2, (lua_Integer)info.checksum) != LUA_TNIL;
        lua_pop(L, 1);
        if (!is_known) {
            lua_pushlstring(L, info.bytes, info.length);
            lua_rawseti(L, -2, (lua_Integer)info.checksum);
        }
    }
    return 1;
}

// databases(known): by its checksum, the file of each that is mounted and is not a key of `known`.
static int databases(lua_State *L) {
    return sl_hold(L, 2, push_databases);
}

const luaL_Reg sl_mount_methods[] = {
    {"mount", mount},
    {"unmount", unmount},
    {"databases", databases},
    {NULL, NULL},
};
