cmake_minimum_required(VERSION 3.21)
project(party CXX)

find_package(sayso REQUIRED)
find_package(Threads REQUIRED)

add_executable(party main.cpp engine.cpp base.saydb)
target_compile_features(party PRIVATE cxx_std_17)
target_link_libraries(party PRIVATE sayso::sayso Threads::Threads)

sayso_add_database(base.saydb SOURCE rules/base.say OPTIONS --deny-warnings)
foreach(region marsh quarry harbour)
  sayso_add_database(${region}.saydb SOURCE rules/${region}.say BASE base.saydb OPTIONS --deny-warnings)
  target_sources(party PRIVATE ${region}.saydb)
endforeach()
