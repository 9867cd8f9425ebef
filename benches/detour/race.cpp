// sayso against Detour on the same meshes: finding a path, and updating 300 actors. The rivals take
// turns, and each keeps its best round. It fails if sayso is the slower at either.
#include "level.hpp"

#include <DetourCrowd.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <sayso.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace {

const size_t ACTORS = 300;
const int FRAMES = 600, ROUNDS = 5;
const float REACH[] = {2, 2, 2};

void check(sayso_status status) {
    if (status < 0) {
        throw std::runtime_error(sayso_last_error());
    }
}

template <class Work> double microseconds(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

sayso_vector vector(const Point &it) { return {it[0], it[1], it[2]}; }

class Sayso {
  public:
    explicit Sayso(const Level &level) {
        std::vector<sayso_vector> vertices;
        std::vector<uint32_t> corners, sizes;
        for (size_t nth = 0; nth < level.vertices.size() / 3; nth++) {
            vertices.push_back(vector(level.vertex(nth)));
        }
        for (auto it = level.polygons.begin(); it < level.polygons.end(); it += 2L * Level::CORNERS) {
            const auto end = std::find(it, it + Level::CORNERS, Level::NONE);
            corners.insert(corners.end(), it, end);
            sizes.push_back(static_cast<uint32_t>(end - it));
        }
        auto data = sayso::make<sayso_mesh_data>();
        check(sayso_mesh_data_default(&data));
        data.vertices = vertices.data(), data.vertex_count = vertices.size();
        data.corners = corners.data(), data.corner_count = corners.size();
        data.sizes = sizes.data(), data.area_count = sizes.size();
        check(sayso_mesh_create(&data, &mesh_));
        check(sayso_pathfinder_create(mesh_, &pathfinder_));
    }
    Sayso(const Sayso &) = delete;
    Sayso &operator=(const Sayso &) = delete;
    ~Sayso() { sayso_pathfinder_destroy(pathfinder_), sayso_mesh_destroy(mesh_); }

    bool find(const Point &from, const Point &to) {
        auto query = sayso::make<sayso_path_query>();
        query.from = vector(from), query.to = vector(to);
        size_t count = 0;
        const sayso_status status = sayso_pathfinder_find(pathfinder_, &query, nullptr, path_, 1024, &count);
        check(status);
        return status == SAYSO_OK;
    }

    void begin() {
        auto config = sayso::make<sayso_bodies_config>();
        check(runtime_.create());
        check(sayso_bodies_config_default(&config));
        config.bodies = ACTORS;
        check(sayso_bodies_start(runtime_, &config));
        check(sayso_bodies_set_mesh(runtime_, mesh_));
    }
    void add(size_t id, const Point &at) {
        auto body = sayso::make<sayso_body>();
        check(sayso_body_default(&body));
        body.kind = runtime_.word("actor"), body.flocking = 0.5F;
        check(sayso_body_add(runtime_, id, &body, vector(at)));
    }
    void send(size_t id, const Point &to) { check(sayso_body_go_to(runtime_, id, vector(to), 0.5F)); }
    void update() {
        check(runtime_.advance(SAYSO_SECOND / 30));
        check(sayso_bodies_update(runtime_, nullptr));
    }
    Point position(size_t id) {
        auto state = sayso::make<sayso_body_info>();
        check(sayso_body_describe(runtime_, id, &state));
        return {state.position.x, state.position.y, state.position.z};
    }

  private:
    sayso_mesh *mesh_ = nullptr;
    sayso_pathfinder *pathfinder_ = nullptr;
    sayso::Runtime runtime_;
    sayso_waypoint path_[1024]{};
};

class Detour {
  public:
    // `flags` are those of its crowd's agents.
    Detour(const Level &level, unsigned char flags) : flags_(flags) {
        const std::vector<unsigned short> walkable(static_cast<size_t>(level.polygon_count()), 1);
        const std::vector<unsigned char> areas(walkable.size());
        dtNavMeshCreateParams it{};
        it.verts = level.vertices.data(), it.vertCount = level.vertex_count();
        it.polys = level.polygons.data(), it.polyCount = level.polygon_count(), it.nvp = Level::CORNERS;
        it.polyFlags = walkable.data(), it.polyAreas = areas.data();
        std::copy_n(level.low.begin(), 3, it.bmin), std::copy_n(level.high.begin(), 3, it.bmax);
        it.walkableHeight = 1.8F, it.walkableRadius = 0.35F, it.walkableClimb = 0.6F;
        it.cs = level.cell, it.ch = level.layer, it.buildBvTree = true;
        unsigned char *data = nullptr;
        int size = 0;
        if (!dtCreateNavMeshData(&it, &data, &size) || dtStatusFailed(mesh_.init(data, size, DT_TILE_FREE_DATA)) ||
            dtStatusFailed(query_.init(&mesh_, 8192))) {
            throw std::runtime_error("Detour refuses " + level.name);
        }
    }

    bool find(const Point &from, const Point &to) {
        Point start{}, end{};
        const dtPolyRef first = locate(from, start), last = locate(to, end);
        int count = 0;
        query_.findPath(first, last, start.data(), end.data(), &filter_, path_, &count, 1024);
        return count > 0 && path_[count - 1] == last;
    }

    void begin() { crowd_.init(ACTORS, 0.35F, &mesh_); }
    void add(size_t /*id*/, const Point &at) {
        dtCrowdAgentParams it{};
        it.radius = 0.35F, it.height = 1.8F, it.maxAcceleration = 30, it.maxSpeed = 4.5F;
        it.collisionQueryRange = 12 * it.radius, it.pathOptimizationRange = 30 * it.radius;
        it.separationWeight = 2, it.updateFlags = flags_;
        crowd_.addAgent(at.data(), &it);
    }
    void send(size_t id, const Point &to) {
        Point end{};
        const dtPolyRef last = locate(to, end);
        crowd_.requestMoveTarget(static_cast<int>(id), last, end.data());
    }
    void update() { crowd_.update(1.0F / 30, nullptr); }
    Point position(size_t id) {
        const float *it = crowd_.getAgent(static_cast<int>(id))->npos;
        return {it[0], it[1], it[2]};
    }

  private:
    dtPolyRef locate(const Point &point, Point &nearest) const {
        dtPolyRef found = 0;
        query_.findNearestPoly(point.data(), REACH, &filter_, &found, nearest.data());
        return found;
    }

    unsigned char flags_;
    dtNavMesh mesh_;
    dtNavMeshQuery query_;
    dtQueryFilter filter_;
    dtCrowd crowd_;
    dtPolyRef path_[1024]{};
};

struct Result {
    double time = 1e18;
    // Paths that are complete, or the actors' mean speed: what shows that the work was done.
    double done = 0;
};

template <class Rival> void find_paths(Rival &rival, const Level &level, Result &best) {
    best.done = 0;
    const double time = microseconds([&] {
        for (const auto &it : level.problems) {
            best.done += rival.find(it[0], it[1]) ? 1 : 0;
        }
    });
    best.time = std::min(best.time, time / static_cast<double>(level.problems.size()));
}

// Each actor walks to and fro between the ends of a problem. Planning is in the time.
template <class Rival> void walk(Rival &rival, const Level &level, Result &best) {
    std::vector<std::array<Point, 2>> trips;
    std::vector<Point> places;
    rival.begin();
    for (size_t id = 0; id < ACTORS; id++) {
        trips.push_back(level.problems[id * level.problems.size() / ACTORS]);
        places.push_back(trips[id][0]);
        rival.add(id, trips[id][0]);
        rival.send(id, trips[id][1]);
    }
    double walked = 0;
    const double time = microseconds([&] {
        for (int frame = 0; frame < FRAMES; frame++) {
            rival.update();
            for (size_t id = 0; id < ACTORS; id++) {
                const Point at = rival.position(id);
                const auto gap = [&](const Point &it) { return std::sqrt((it[0] - at[0]) * (it[0] - at[0]) + (it[2] - at[2]) * (it[2] - at[2])); };
                walked += gap(places[id]);
                places[id] = at;
                if (gap(trips[id][1]) < 1) {
                    std::swap(trips[id][0], trips[id][1]);
                    rival.send(id, trips[id][1]);
                }
            }
        }
    });
    best = {std::min(best.time, time / FRAMES), walked / ACTORS / FRAMES * 30};
}

bool race(Level level) {
    const unsigned char full = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_SEPARATION |
                               DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
    Sayso ours(level);
    Detour avoiding(level, full), bare(level, DT_CROWD_SEPARATION);
    const auto has_no_way = [&](const std::array<Point, 2> &it) { return !ours.find(it[0], it[1]); };
    level.problems.erase(std::remove_if(level.problems.begin(), level.problems.end(), has_no_way), level.problems.end());
    Result paths[2], crowds[3];
    for (int round = 0; round < ROUNDS; round++) {
        find_paths(ours, level, paths[0]), find_paths(bare, level, paths[1]);
        walk(ours, level, crowds[0]), walk(avoiding, level, crowds[1]), walk(bare, level, crowds[2]);
    }
    std::printf("%s, %d areas\n", level.name.c_str(), level.polygon_count());
    const auto show = [](const char *what, const Result &a, const Result &b, const char *done) {
        std::printf("  %-38s %7.1f us against %7.1f: %5.2f times as fast (%s %.4g and %.4g)\n", what, a.time, b.time,
                    b.time / a.time, done, a.done, b.done);
        return a.time <= b.time;
    };
    const bool wins[] = {show("a path", paths[0], paths[1], "complete:"),
                         show("300 actors", crowds[0], crowds[1], "mean speeds"),
                         show("300 actors, if Detour only separates", crowds[0], crowds[2], "mean speeds")};
    return wins[0] && wins[1];
}

} // namespace

int main(int count, char **words) try {
    bool wins = count > 1;
    for (int nth = 1; nth < count; nth++) {
        wins = race(read_level(words[nth])) && wins;
    }
    return wins ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
