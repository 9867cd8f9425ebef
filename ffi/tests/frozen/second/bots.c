// Meshes, paths, bodies and teammates.
#include "../harness.h"

#include <math.h>

// Four squares in a row. The last is higher, and a ladder leads up to it.
static const sayso_vector VERTICES[] = {{0, 0, 0}, {4, 0, 0},  {8, 0, 0},  {12, 0, 0}, {0, 0, 4},  {4, 0, 4},
                                        {8, 0, 4}, {12, 0, 4}, {13, 3, 0}, {17, 3, 0}, {17, 3, 4}, {13, 3, 4}};
static const uint32_t CORNERS[] = {0, 1, 5, 4, 1, 2, 6, 5, 2, 3, 7, 6, 8, 9, 10, 11};
static const uint32_t SIZES[] = {4, 4, 4, 4};
static const sayso_mesh_link LADDER = {SAYSO_LINK_LADDER, 1, {12, 0, 2}, {13, 3, 2}};
static const sayso_vector START = {1, 0, 2}, END = {16, 3, 2};

static sayso_mesh_data mesh_data(void) {
    sayso_mesh_data data;
    SAYSO_INIT(data);
    OK(sayso_mesh_data_default(&data));
    data.vertices = VERTICES, data.vertex_count = 12;
    data.corners = CORNERS, data.corner_count = 16;
    data.sizes = SIZES, data.area_count = 4;
    data.links = &LADDER, data.link_count = 1;
    return data;
}

// Nothing is seen across x = 8.
static float wall(void *user, const sayso_trace *trace) {
    (void)user;
    return trace->purpose == SAYSO_TRACE_SIGHT && (trace->from.x < 8) != (trace->to.x < 8) ? 0.5F : 1;
}

static float no_ladder(void *pathfinder, uint64_t body, uint32_t link) {
    CHECK(body == 7 && link == 0);
    GIVES(SAYSO_ERROR_IN_CALLBACK, sayso_pathfinder_destroy(pathfinder));
    return INFINITY;
}

static void wrong_meshes_are_refused(void) {
    sayso_mesh *mesh = NULL;
    sayso_mesh_data data = mesh_data();
    sayso_mesh_link link = LADDER;
    data.vertex_count = 11;
    GIVES(SAYSO_ERROR_INVALID, sayso_mesh_create(&data, &mesh));
    HOLDS(seen.logged, "area 3 has a corner that is no vertex");
    data = mesh_data();
    link.kind = 9, data.links = &link;
    GIVES(SAYSO_ERROR_INVALID, sayso_mesh_create(&data, &mesh));
    HOLDS(seen.logged, "link 0 has a kind");
    data = mesh_data();
    for (size_t nth = 1; mesh == NULL; nth++) {
        seen.refuse_at = seen.allocations + nth;
        const sayso_status status = sayso_mesh_create(&data, &mesh);
        CHECK(status == (mesh == NULL ? SAYSO_ERROR_OUT_OF_MEMORY : SAYSO_OK));
    }
    seen.refuse_at = 0;
    sayso_mesh_destroy(mesh);
}

static void the_mesh_serves_the_director(const sayso_mesh *plain, const sayso_surroundings *surroundings) {
    uint32_t pairs[12], visible[4];
    float flow[4];
    sayso_area areas[4];
    sayso_link links[3];
    sayso_waypoint nearest;
    sayso_vector centre;
    size_t count = 0;
    OK(sayso_mesh_flow(plain, 0, flow, 4, &count));
    CHECK(count == 4 && flow[0] == 0 && flow[2] == 8 && flow[3] > 15);
    OK(sayso_mesh_level_areas(plain, 0, areas, 4, &count));
    CHECK(count == 4 && areas[3].id == 3 && areas[3].height == 3);
    OK(sayso_mesh_level_links(plain, 0, links, 3, &count));
    CHECK(count == 3 && links[1].from == 1 && links[1].to == 2 && links[1].length == 4);
    OK(sayso_mesh_centre(plain, 1, &centre));
    OK(sayso_mesh_locate(plain, centre, 1, &nearest));
    CHECK(nearest.area == 1 && nearest.point.x == 6);
    centre.y = 50;
    GIVES(SAYSO_NONE, sayso_mesh_locate(plain, centre, 1, &nearest));

    sayso_mesh *mesh = NULL;
    sayso_mesh_data data = mesh_data();
    OK(sayso_mesh_survey(plain, 1.6F, 50, surroundings, pairs, 12, &data.visible_count));
    data.visible = pairs;
    OK(sayso_mesh_create(&data, &mesh));
    OK(sayso_mesh_visible(mesh, 0, visible, 4, &count));
    CHECK(count == 2 && visible[1] == 1);
    GIVES(SAYSO_ERROR_INVALID, sayso_mesh_visible(mesh, 4, visible, 4, &count));
    sayso_mesh_destroy(mesh);
}

static void paths_take_the_game_s_costs(const sayso_mesh *mesh) {
    sayso_pathfinder *pathfinder = NULL;
    sayso_waypoint points[5];
    sayso_path_query query;
    sayso_surroundings surroundings;
    size_t count = 0;
    SAYSO_INIT(query), SAYSO_INIT(surroundings);
    query.from = START, query.to = END, query.body = 7;
    OK(sayso_pathfinder_create(mesh, &pathfinder));
    const size_t allocations = seen.allocations;
    GIVES(SAYSO_ERROR_SHORT_BUFFER, sayso_pathfinder_find(pathfinder, &query, NULL, points, 2, &count));
    OK(sayso_pathfinder_find(pathfinder, &query, NULL, points, 5, &count));
    CHECK(count == 5 && points[2].link == SAYSO_NOWHERE && points[3].link == 0 && points[4].point.y == 3);
    surroundings.user = pathfinder, surroundings.link_cost = no_ladder;
    GIVES(SAYSO_NONE, sayso_pathfinder_find(pathfinder, &query, &surroundings, points, 5, &count));
    CHECK(count == 4 && points[3].point.x == 12 && seen.allocations == allocations);
    OK(sayso_pathfinder_destroy(pathfinder));
}

static char heard[128];

static sayso_transition on_event(const sayso_action_context *context, const sayso_action_event *event) {
    const char *name = NULL;
    OK(sayso_word_name(context->runtime, event->name, &name));
    const size_t length = strlen(heard);
    snprintf(heard + length, sizeof heard - length, "%s%d ", name, (int)event->subject);
    if (strcmp(name, "Crossing") == 0) {
        sayso_crossing crossing;
        SAYSO_INIT(crossing);
        OK(sayso_body_crossing(context->runtime, context->id, &crossing));
        CHECK(crossing.kind == SAYSO_LINK_LADDER && crossing.link == 0 && crossing.to.y == 3);
        OK(sayso_body_end_crossing(context->runtime, context->id));
    }
    return sayso_action_continue();
}

static void run(sayso_runtime *runtime, const sayso_surroundings *surroundings, int frames) {
    while (frames-- > 0) {
        OK(sayso_advance(runtime, SAYSO_SECOND / 20));
        OK(sayso_bodies_update(runtime, surroundings));
        OK(sayso_teammates_update(runtime, surroundings));
        OK(sayso_actions_update(runtime));
        OK(sayso_bodies_send_events(runtime));
    }
}

static sayso_body add(sayso_runtime *runtime, uint64_t id, uint32_t team, sayso_vector position) {
    sayso_body body;
    sayso_speaker speaker = 0;
    SAYSO_INIT(body);
    OK(sayso_body_default(&body));
    OK(sayso_word_get(runtime, "someone", &body.kind));
    body.team = team, body.notices = body.enemies = 2, body.crossing_speed = 0;
    OK(sayso_speaker_add(runtime, id, body.kind, &speaker));
    OK(sayso_body_add(runtime, id, &body, position));
    if (id == 1) {
        OK(sayso_actor_add(runtime, speaker, "main", sayso_action_make("Listen", NULL, 0)));
    }
    return body;
}

static void a_body_walks_and_its_actions_hear_of_it(sayso_runtime *runtime, const sayso_surroundings *surroundings) {
    const sayso_vector corner = {17, 3, 4};
    sayso_body_info state;
    sayso_known known;
    sayso_buffer save;
    size_t count = 0;
    SAYSO_INIT(state);
    const sayso_body body = add(runtime, 1, 0, START);
    add(runtime, 9, 1, corner);
    GIVES(SAYSO_ERROR_DUPLICATE, sayso_body_add(runtime, 9, &body, START));
    GIVES(SAYSO_ERROR_STALE, sayso_body_stop(runtime, 8));
    GIVES(SAYSO_ERROR_INVALID, sayso_body_go_to(runtime, 1, END, NAN));
    OK(sayso_body_go_to(runtime, 1, END, 0));
    run(runtime, surroundings, 5);
    OK(sayso_body_path(runtime, 1, NULL, 0, &count));
    CHECK(count == 4);
    OK(sayso_save(runtime, &save));

    for (int round = 0; round < 2; round++) {
        const size_t allocations = seen.allocations;
        heard[0] = 0;
        run(runtime, surroundings, 100);
        SAME(heard, "Sight9 Crossing0 Crossed0 LostSight9 Arrived0 ");
        OK(sayso_body_describe(runtime, 1, &state));
        OK(sayso_body_known(runtime, 1, &known, 1, &count));
        CHECK(state.area == 3 && !state.has_goal && count == 1 && known.id == 9 && known.is_enemy);
        CHECK(seen.allocations == allocations);
        OK(sayso_load(runtime, save.data, save.length, NULL));
    }
    sayso_buffer_free(&save);
    OK(sayso_body_remove(runtime, 1));
    OK(sayso_body_remove(runtime, 9));
}

static void a_bot_helps_a_human_up(sayso_runtime *runtime) {
    const sayso_vector there = {11, 0, 2};
    sayso_condition condition;
    sayso_controls controls;
    SAYSO_INIT(condition), SAYSO_INIT(controls);
    add(runtime, 2, 0, START);
    add(runtime, 3, 0, there);
    GIVES(SAYSO_ERROR_STALE, sayso_teammate_add(runtime, 4, false));
    OK(sayso_teammate_add(runtime, 2, false));
    OK(sayso_teammate_add(runtime, 3, true));
    condition.is_down = 1;
    OK(sayso_teammate_set_condition(runtime, 3, &condition));
    for (int is_human = 0; is_human < 2; is_human++) {
        OK(sayso_teammate_set_human(runtime, 2, is_human));
        run(runtime, NULL, 100);
        OK(sayso_teammate_controls(runtime, 2, &controls));
        CHECK(is_human ? controls.act == SAYSO_ACT_NONE : controls.act == SAYSO_ACT_REVIVE && controls.object == 3);
        SAME(controls.task, is_human ? "Watch" : "Revive");
    }
}

int main(void) {
    const sayso_hooks hooks = counting_hooks();
    OK(sayso_set_hooks(&hooks));
    sayso_runtime *runtime = NULL;
    if ((sayso_features() & SAYSO_FEATURE_AGENTS) == 0) {
        GIVES(SAYSO_ERROR_UNSUPPORTED, sayso_bodies_start(runtime, NULL));
        return 77;
    }
    sayso_mesh *mesh = NULL;
    const sayso_mesh_data data = mesh_data();
    sayso_surroundings surroundings;
    sayso_action_class listen;
    SAYSO_INIT(surroundings), SAYSO_INIT(listen);
    surroundings.trace = wall;
    listen.name = "Listen", listen.on_event = on_event;
    wrong_meshes_are_refused();
    OK(sayso_mesh_create(&data, &mesh));
    the_mesh_serves_the_director(mesh, &surroundings);
    paths_take_the_game_s_costs(mesh);

    OK(sayso_runtime_create(NULL, &runtime));
    GIVES(SAYSO_ERROR_INVALID, sayso_teammates_start(runtime, NULL));
    HOLDS(seen.logged, "call sayso_bodies_start first");
    OK(sayso_bodies_start(runtime, NULL));
    OK(sayso_teammates_start(runtime, NULL));
    OK(sayso_actions_start(runtime, NULL));
    OK(sayso_action_register(runtime, &listen));
    OK(sayso_bodies_set_mesh(runtime, mesh));
    sayso_mesh_destroy(mesh);
    a_body_walks_and_its_actions_hear_of_it(runtime, &surroundings);
    a_bot_helps_a_human_up(runtime);
    OK(sayso_runtime_destroy(runtime));
    CHECK(seen.bytes == 0);
    return 0;
}
