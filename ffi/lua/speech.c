// Raising concepts, letting time pass, and reporting on lines.
#include "methods.h"
#include "values.h"

// From the arguments speaker, concept and facts.
static sayso_request check_request(lua_State *L, sl_runtime *self) {
    const sayso_speaker speaker = sl_speaker(L, self, 2);
    const sayso_word concept_id = sl_word(L, self, 3);
    const sayso_layer facts = sl_facts(L, self, 4, false);
    return (sayso_request){speaker, concept_id, facts.facts, facts.fact_count};
}

static int raise_concept(lua_State *L) {
    const char *const kinds[] = {"silence", "spoken", "waiting", "dropped"};
    sl_runtime *self = sl_self(L, 4);
    const sayso_request request = check_request(L, self);
    sayso_outcome outcome;
    SL_CALL(sayso_raise(self->runtime, &request, &outcome));
    lua_pushstring(L, kinds[outcome.kind]);
    return 1;
}

// explain(speaker, concept, facts, rule or nil)
static int explain(lua_State *L) {
    sl_runtime *self = sl_self(L, 5);
    const char *rule = sl_optional_name(L, 5);
    const sayso_request request = check_request(L, self);
    return SL_CALL(sayso_request_explain(self->runtime, &request, rule, 3, sl_empty_buffer(self))) ? sl_push_buffer(L, self) : 0;
}

// The director keeps up even with a call that stops short, or its last spawns would be given twice.
static sayso_status advance_with_story(sayso_runtime *runtime, sayso_time elapsed) {
    const sayso_status advanced = sayso_advance(runtime, elapsed);
    const sayso_status updated = sayso_story_update(runtime);
    return updated < 0 ? updated : advanced;
}

// advance(seconds, has_story)
static int advance(lua_State *L) {
    sl_runtime *self = sl_self(L, 3);
    const sayso_time elapsed = sl_time(L, 2);
    SL_CALL((lua_toboolean(L, 3) ? advance_with_story : sayso_advance)(self->runtime, elapsed));
    return 0;
}

static sayso_ticket check_ticket(lua_State *L) {
    return (sayso_ticket)luaL_checkinteger(L, 2);
}

static int stop_line(lua_State *L, sayso_status (*stop)(sayso_runtime *, sayso_ticket)) {
    sl_runtime *self = sl_self(L, 2);
    const sayso_ticket ticket = check_ticket(L);
    SL_CALL(stop(self->runtime, ticket));
    return 0;
}

static int end_line(lua_State *L) {
    return stop_line(L, sayso_line_end);
}

static int cut_line(lua_State *L) {
    return stop_line(L, sayso_line_cut);
}

// time_line(ticket, seconds or nil, point of no return or nil)
static int time_line(lua_State *L) {
    sl_runtime *self = sl_self(L, 4);
    const sayso_ticket ticket = check_ticket(L);
    const sayso_time duration = lua_isnil(L, 3) ? SAYSO_NEVER : sl_time(L, 3);
    const float share = lua_isnil(L, 4) ? 0 : sl_float(L, 4, "a point of no return");
    if (share < 0 || share > 1) {
        luaL_error(L, "a point of no return must be from 0 to 1");
    }
    if (!lua_isnil(L, 3)) {
        SL_CALL(sayso_line_set_duration(self->runtime, ticket, duration));
    }
    if (!lua_isnil(L, 4)) {
        SL_CALL(sayso_line_move_point_of_no_return(self->runtime, ticket, share));
    }
    return 0;
}

const luaL_Reg sl_speech_methods[] = {
    {"raise", raise_concept},
    {"explain", explain},
    {"advance", advance},
    {"end_line", end_line},
    {"cut_line", cut_line},
    {"time_line", time_line},
    {NULL, NULL},
};
