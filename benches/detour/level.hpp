// One mesh in Recast's own layout, which both rivals are given, and problems on it.
#pragma once

#include <array>
#include <string>
#include <vector>

using Point = std::array<float, 3>;

struct Level {
    static constexpr int CORNERS = 6;
    static constexpr unsigned short NONE = 0xffff;

    std::string name;
    // Three whole numbers for each, in cells from `low`.
    std::vector<unsigned short> vertices;
    // For each, its corners and then its neighbours, both padded with NONE.
    std::vector<unsigned short> polygons;
    Point low{}, high{};
    float cell = 0, layer = 0;
    std::vector<std::array<Point, 2>> problems;

    int vertex_count() const { return static_cast<int>(vertices.size() / 3); }
    int polygon_count() const { return static_cast<int>(polygons.size() / (2 * CORNERS)); }
    Point vertex(size_t nth) const {
        const unsigned short *it = &vertices[3 * nth];
        return {low[0] + cell * it[0], low[1] + layer * it[1], low[2] + cell * it[2]};
    }
};

// A .mesh file with the problems beside it, or an .obj file that Recast bakes, with random ones.
Level read_level(const std::string &path);
