// Two bots go down a street and round its corner: over a barricade, into a fight, and on to the end.
#include <sayso.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace {

void check(sayso_status status) {
    if (status < 0) {
        std::fprintf(stderr, "%s\n", sayso_last_error());
        std::exit(1);
    }
}

// The game's physics: boxes that a hull is swept against.
struct Box {
    float low[3], high[3];
};
const Box BARRICADE = {{10, 0, -1}, {11, 1, 7}};
const Box HOUSE = {{-1, 0, 6.4F}, {23.6F, 9, 31}};

float sweep(const Box &box, const sayso_trace &hull) {
    const float from[] = {hull.from.x, hull.from.y, hull.from.z};
    const float to[] = {hull.to.x, hull.to.y, hull.to.z};
    float enters = 0;
    float leaves = 1;
    for (int axis = 0; axis < 3; axis++) {
        const float low = box.low[axis] - (axis == 1 ? hull.height : hull.radius) - from[axis];
        const float high = box.high[axis] + (axis == 1 ? 0 : hull.radius) - from[axis];
        const float way = to[axis] - from[axis];
        if (way != 0) {
            enters = std::max(enters, std::min(low / way, high / way));
            leaves = std::min(leaves, std::max(low / way, high / way));
        } else if (low >= 0 || high <= 0) {
            return 1;
        }
    }
    return enters < leaves ? enters : 1;
}

// The mesh already keeps bodies out of the house, so feelers need not hit it.
float trace(void * /*user*/, const sayso_trace *hull) {
    const float share = sweep(BARRICADE, *hull);
    return hull->purpose == SAYSO_TRACE_FEELER ? share : std::min(share, sweep(HOUSE, *hull));
}

void set_mesh(sayso_runtime *runtime) {
    const sayso_vector vertices[] = {{0, 0, 0},  {24, 0, 0}, {30, 0, 0},  {30, 0, 6},
                                     {24, 0, 6}, {0, 0, 6},  {24, 0, 30}, {30, 0, 30}};
    const uint32_t corners[] = {0, 1, 4, 5, 1, 2, 3, 4, 4, 3, 7, 6};
    const uint32_t sizes[] = {4, 4, 4};
    auto data = sayso::make<sayso_mesh_data>();
    check(sayso_mesh_data_default(&data));
    data.vertices = vertices, data.vertex_count = 8;
    data.corners = corners, data.corner_count = 12;
    data.sizes = sizes, data.area_count = 3;
    sayso_mesh *mesh = nullptr;
    check(sayso_mesh_create(&data, &mesh));
    check(sayso_bodies_set_mesh(runtime, mesh));
    sayso_mesh_destroy(mesh);
}

const char *const NAMES[] = {"", "mira", "tobin"};
const uint64_t ENEMY = 9;

void populate(sayso::Runtime &runtime) {
    auto body = sayso::make<sayso_body>();
    check(sayso_body_default(&body));
    body.kind = runtime.word("Drowned"), body.team = 1;
    check(sayso_body_add(runtime, ENEMY, &body, {27, 0, 22}));

    body.kind = runtime.word("Teammate"), body.team = 0;
    body.notices = body.enemies = 1U << 1U;
    body.climb = 1.2F;
    for (uint64_t id = 1; id <= 2; id++) {
        sayso_speaker speaker = 0;
        check(sayso_speaker_add(runtime, id, runtime.word(NAMES[id]), &speaker));
        check(sayso_body_add(runtime, id, &body, {1, 0, 2 * static_cast<float>(id)}));
        check(sayso_teammate_add(runtime, id, false));
    }
    const sayso_vector goal = {27, 0, 29};
    check(sayso_teammates_set_goal(runtime, &goal));
}

// False once the leader is at the goal.
bool show_events(sayso::Runtime &runtime) {
    sayso_body_event events[16];
    size_t count = 0;
    check(sayso_bodies_events(runtime, events, 16, &count));
    for (const sayso_body_event *it = events; it < events + count; it++) {
        if (it->kind == SAYSO_BODY_CROSSING) {
            auto crossing = sayso::make<sayso_crossing>();
            auto line = sayso::make<sayso_line_info>();
            check(sayso_body_crossing(runtime, it->body, &crossing));
            check(sayso_line_describe(runtime, crossing.line_id, &line));
            std::printf("%s climbs %.1f m, with %s\n", NAMES[it->body], static_cast<double>(crossing.height), line.name);
        } else if (it->kind == SAYSO_BODY_ARRIVED && it->body == 1) {
            return false;
        }
    }
    return true;
}

// What comes of a bot's controls is the game's to decide.
void obey(sayso::Runtime &runtime, uint64_t id, int &enemy_health) {
    auto controls = sayso::make<sayso_controls>();
    check(sayso_teammate_controls(runtime, id, &controls));
    if (controls.act == SAYSO_ACT_FIRE && --enemy_health == 0) {
        check(sayso_body_remove(runtime, controls.object));
        std::printf("%s kills it\n", NAMES[id]);
    }
}

} // namespace

int main() {
    sayso::Database database;
    sayso::Runtime runtime;
    check(sayso_database_open_file("bots.saydb", 0, database.out()));
    check(runtime.create());
    check(runtime.mount(database));
    check(sayso_bodies_start(runtime, nullptr));
    check(sayso_teammates_start(runtime, nullptr));
    set_mesh(runtime);
    populate(runtime);

    auto surroundings = sayso::make<sayso_surroundings>();
    surroundings.trace = trace;
    int enemy_health = 30;
    for (int frame = 0; frame < 1800; frame++) {
        check(runtime.advance(SAYSO_SECOND / 30));
        check(sayso_bodies_update(runtime, &surroundings));
        // A game with a character controller would move it here, and call sayso_body_set_position.
        check(sayso_teammates_update(runtime, &surroundings));
        obey(runtime, 1, enemy_health);
        obey(runtime, 2, enemy_health);
        for (sayso_cue cue; runtime.poll(cue);) {
            if (cue.kind == SAYSO_CUE_STARTED) {
                std::printf("%s: %s\n", runtime.word_name(cue.speaker_name), cue.text);
            }
        }
        if (!show_events(runtime)) {
            std::puts("they are there");
            return 0;
        }
    }
    return 1;
}
