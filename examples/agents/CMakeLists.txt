cmake_minimum_required(VERSION 3.21)
project(agents CXX)

find_package(sayso REQUIRED)
sayso_add_database(agents.saydb SOURCE agents.say)
add_executable(agents main.cpp gate.cpp guard.cpp agents.saydb)
target_compile_features(agents PRIVATE cxx_std_11)
target_link_libraries(agents PRIVATE sayso::sayso)
