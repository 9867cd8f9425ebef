#include "level.hpp"

#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>
#include <random>
#include <sstream>
#include <stdexcept>

namespace {

Level read_mesh(const std::string &path) {
    std::ifstream file(path), problems(path + ".scen");
    std::string word;
    size_t vertex_count = 0, face_count = 0;
    file >> word >> word >> vertex_count >> face_count;
    Level level;
    level.low = {-128, 0, -128}, level.high = {128, 1, 128}, level.cell = level.layer = 1.0F / 250;
    for (float x = 0, z = 0; level.vertices.size() < 3 * vertex_count && file >> x >> z;) {
        for (const float it : {x + 128, 0.0F, z + 128}) {
            level.vertices.push_back(static_cast<unsigned short>(std::lround(it / level.cell)));
        }
    }
    // Whether it is walked on, its size, three vertices, and three neighbours.
    std::vector<std::array<int, 8>> faces(face_count);
    std::vector<unsigned short> numbers = {Level::NONE};
    unsigned short next = 0;
    for (auto &face : faces) {
        std::for_each(face.begin(), face.end(), [&](int &it) { file >> it; });
        numbers.push_back(face[0] != 0 ? next++ : Level::NONE);
    }
    for (const auto &face : faces) {
        std::vector<unsigned short> polygon(2UL * Level::CORNERS, Level::NONE);
        // Detour winds the other way.
        for (size_t nth = 0; nth < 3; nth++) {
            polygon[nth] = static_cast<unsigned short>(face[4 - nth] - 1);
            polygon[Level::CORNERS + nth] = numbers[static_cast<size_t>(std::max(face[7 - nth], 0))];
        }
        level.polygons.insert(level.polygons.end(), polygon.begin(), face[0] != 0 ? polygon.end() : polygon.begin());
    }
    problems >> word >> word;
    for (Point from{}, to{}; problems >> word >> word >> word >> word >> from[0] >> from[2] >> to[0] >> to[2] >> word;) {
        level.problems.push_back({from, to});
    }
    return level;
}

void read_triangles(const std::string &path, std::vector<float> &points, std::vector<int> &corners) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line);
        std::string kind;
        std::vector<int> face;
        words >> kind;
        for (std::string word; words >> word;) {
            if (kind == "v") {
                points.push_back(std::stof(word));
            } else if (kind == "f") {
                face.push_back(std::stoi(word) - 1);
            }
        }
        for (size_t nth = 2; nth < face.size(); nth++) {
            corners.insert(corners.end(), {face[0], face[nth - 1], face[nth]});
        }
    }
}

Level bake(const std::string &path) {
    std::vector<float> points;
    std::vector<int> corners;
    read_triangles(path, points, corners);
    const int point_count = static_cast<int>(points.size() / 3), count = static_cast<int>(corners.size() / 3);
    const int height = 10, step = 3;
    Level level;
    level.cell = level.layer = 0.2F;
    int width = 0, depth = 0;
    rcCalcBounds(points.data(), point_count, level.low.data(), level.high.data());
    rcCalcGridSize(level.low.data(), level.high.data(), level.cell, &width, &depth);
    rcContext context(false);
    const std::unique_ptr<rcHeightfield, void (*)(rcHeightfield *)> field(rcAllocHeightfield(), rcFreeHeightField);
    rcCompactHeightfield compact;
    rcContourSet contours;
    rcPolyMesh mesh;
    std::vector<unsigned char> areas(corners.size() / 3);
    rcMarkWalkableTriangles(&context, 45, points.data(), point_count, corners.data(), count, areas.data());
    const bool is_baked =
        rcCreateHeightfield(&context, *field, width, depth, level.low.data(), level.high.data(), level.cell, level.layer) &&
        rcRasterizeTriangles(&context, points.data(), point_count, corners.data(), areas.data(), count, *field, step) &&
        rcBuildCompactHeightfield(&context, height, step, *field, compact) && rcErodeWalkableArea(&context, 2, compact) &&
        rcBuildDistanceField(&context, compact) && rcBuildRegions(&context, compact, 0, 64, 400) &&
        rcBuildContours(&context, compact, 1.3F, 40, contours) && rcBuildPolyMesh(&context, contours, Level::CORNERS, mesh);
    if (!is_baked || mesh.npolys == 0) {
        throw std::runtime_error("Recast makes no mesh of " + path);
    }
    level.vertices.assign(mesh.verts, mesh.verts + 3L * mesh.nverts);
    level.polygons.assign(mesh.polys, mesh.polys + 2L * Level::CORNERS * mesh.npolys);
    std::minstd_rand random(1);
    level.problems.resize(2000);
    for (auto &problem : level.problems) {
        for (Point &end : problem) {
            const unsigned short *polygon = &level.polygons[random() % static_cast<size_t>(mesh.npolys) * 2 * Level::CORNERS];
            for (size_t axis = 0; axis < 3; axis++) {
                end[axis] = (level.vertex(polygon[0])[axis] + level.vertex(polygon[1])[axis] + level.vertex(polygon[2])[axis]) / 3;
            }
        }
    }
    return level;
}

} // namespace

Level read_level(const std::string &path) {
    Level level = path.substr(path.size() - 4) == ".obj" ? bake(path) : read_mesh(path);
    level.name = path.substr(path.rfind('/') + 1);
    return level;
}
