# Builds sayso with cargo, and gives the target sayso::sayso. docs/integration.md lists the options.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml sayso_version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" sayso_version "${sayso_version}")
project(sayso VERSION ${sayso_version} LANGUAGES C)

add_subdirectory(ffi)
