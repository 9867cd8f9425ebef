# The module built again from source, against an SDK that has the compiler, so that it can be sanitized.
cmake_minimum_required(VERSION 3.21)
project(sayso_lua_tests C)
find_package(sayso REQUIRED)
find_package(Lua 5.4 EXACT REQUIRED)
add_subdirectory(.. module EXCLUDE_FROM_ALL)

add_executable(engine engine.c)
target_include_directories(engine SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(engine PRIVATE sayso::lua ${LUA_LIBRARIES})
