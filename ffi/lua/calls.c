#include "calls.h"

bool sl_check(lua_State *L, sayso_status status) {
    if (status < 0) {
        // The name of the C function means nothing to a script.
        const char *message = sayso_last_error();
        const char *cause = strstr(message, ": ");
        lua_pushstring(L, cause != NULL ? cause + 2 : message);
        lua_error(L);
    }
    return status == SAYSO_OK;
}

// These pushes neither allocate nor fail: each caller keeps within the 20 slots that Lua promises.
void sl_protect(sl_call *call, lua_CFunction body, void *data) {
    if (call != NULL && !call->failed) {
        lua_pushcfunction(call->L, body);
        lua_pushlightuserdata(call->L, data);
        lua_pushvalue(call->L, 1);
        call->failed = lua_pcall(call->L, 2, 0, 0) != LUA_OK;
    }
}

sl_runtime *sl_self(lua_State *L, int arguments) {
    sl_runtime *self = luaL_checkudata(L, 1, SL_RUNTIME);
    if (self->runtime == NULL) {
        luaL_error(L, "these rules are closed");
    }
    if (self->call != NULL) {
        luaL_error(L, "the rules cannot be used from inside one of their callbacks");
    }
    lua_settop(L, arguments);
    return self;
}

bool sl_finish(lua_State *L, sl_runtime *self, sayso_status status) {
    const bool failed = self->call->failed;
    self->call = NULL;
    if (failed) {
        lua_error(L);
    }
    return sl_check(L, status);
}

int sl_hold(lua_State *L, int arguments, lua_CFunction body) {
    sl_runtime *self = sl_self(L, arguments);
    sl_call call = {L, false};
    lua_pushcfunction(L, body);
    for (int i = 1; i <= arguments; i++) {
        lua_pushvalue(L, i);
    }
    self->call = &call;
    call.failed = lua_pcall(L, arguments, 1, 0) != LUA_OK;
    sl_finish(L, self, SAYSO_OK);
    return 1;
}

sayso_buffer *sl_empty_buffer(sl_runtime *self) {
    sayso_buffer_free(&self->buffer);
    return &self->buffer;
}

int sl_push_buffer(lua_State *L, sl_runtime *self) {
    lua_pushlstring(L, self->buffer.data, self->buffer.length);
    sl_empty_buffer(self);
    return 1;
}
