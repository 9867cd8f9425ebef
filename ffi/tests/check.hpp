// What the C++ tests share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <sayso.hpp>

#define CHECK(condition) check(static_cast<bool>(condition), #condition)

// Skipped, to CTest.
constexpr int skipped = 77;

inline void check(bool passed, const char *what) {
    if (!passed) {
        std::fprintf(stderr, "expected %s\nlast error: %s\n", what, sayso_last_error());
        std::exit(1);
    }
}
