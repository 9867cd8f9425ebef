// Saves and logs.
#include "methods.h"
#include "values.h"

#include <stdlib.h>

static int save(lua_State *L) {
    sl_runtime *self = sl_self(L, 1);
    sl_check(L, sayso_save(self->runtime, sl_empty_buffer(self)));
    return sl_push_buffer(L, self);
}

static int load(lua_State *L) {
    sl_runtime *self = sl_self(L, 2);
    size_t length = 0;
    const char *bytes = luaL_checklstring(L, 2, &length);
    SL_CALL(sayso_load(self->runtime, bytes, length, sl_empty_buffer(self)));
    return sl_push_buffer(L, self);
}

// Any call may give bytes, even one whose callback has failed, so they wait here for take_log.
static void append(void *user, const void *bytes, size_t length) {
    sl_log *log = user;
    if (!log->is_cut && length > log->capacity - log->length) {
        const size_t capacity = 2 * log->length + length;
        char *grown = realloc(log->bytes, capacity);
        log->is_cut = grown == NULL;
        if (grown != NULL) {
            log->bytes = grown;
            log->capacity = capacity;
        }
    }
    if (!log->is_cut && length > 0) {
        memcpy(log->bytes + log->length, bytes, length);
        log->length += length;
    }
}

static int start_recording(lua_State *L) {
    sl_runtime *self = sl_self(L, 1);
    self->log.length = 0;
    self->log.is_cut = false;
    SL_CALL(sayso_recording_start(self->runtime, append, &self->log));
    return 0;
}

// Like closing, it does nothing to a runtime that is closed.
static int stop_recording(lua_State *L) {
    sl_runtime *self = luaL_checkudata(L, 1, SL_RUNTIME);
    if (self->runtime != NULL) {
        sl_self(L, 1);
        SL_CALL(sayso_recording_stop(self->runtime));
    }
    return 0;
}

static int push_log(lua_State *L) {
    sl_log *log = &((sl_runtime *)lua_touserdata(L, 1))->log;
    if (log->is_cut) {
        luaL_error(L, "there is not enough memory for the log");
    }
    lua_pushlstring(L, log->bytes, log->length);
    log->length = 0;
    return 1;
}

// take_log(): what has been recorded since the last time. Inside another call, nothing.
static int take_log(lua_State *L) {
    const sl_runtime *self = luaL_checkudata(L, 1, SL_RUNTIME);
    const bool has_news = self->log.length > 0 || self->log.is_cut;
    return has_news && self->call == NULL ? sl_hold(L, 1, push_log) : 0;
}

const luaL_Reg sl_save_methods[] = {
    {"save", save},
    {"load", load},
    {"start_recording", start_recording},
    {"stop_recording", stop_recording},
    {"take_log", take_log},
    {NULL, NULL},
};
