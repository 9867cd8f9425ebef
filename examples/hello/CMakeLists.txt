cmake_minimum_required(VERSION 3.21)
project(hello CXX)

find_package(sayso REQUIRED)
sayso_add_database(hello.saydb SOURCE hello.say)
add_executable(hello hello.cpp hello.saydb)
target_link_libraries(hello PRIVATE sayso::sayso)
