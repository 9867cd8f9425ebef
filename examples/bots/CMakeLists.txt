cmake_minimum_required(VERSION 3.21)
project(bots CXX)

find_package(sayso REQUIRED)
sayso_add_database(bots.saydb SOURCE bots.say)
add_executable(bots main.cpp bots.saydb)
target_compile_features(bots PRIVATE cxx_std_11)
target_link_libraries(bots PRIVATE sayso::sayso)
