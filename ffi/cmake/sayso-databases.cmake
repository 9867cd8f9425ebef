# sayso_add_database(OUTPUT SOURCE file [BASE database] [OPTIONS argument...])
#
# Compiles SOURCE into OUTPUT, in the current binary folder. List OUTPUT among a target's sources to
# have it built. BASE is an earlier OUTPUT, and OPTIONS go to `sayso build`.
function(sayso_add_database output)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "SOURCE;BASE" "OPTIONS")
  if(NOT given_SOURCE OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write sayso_add_database(OUTPUT SOURCE file [BASE database] [OPTIONS ...])")
  endif()
  if(TARGET sayso::cli)
    set(program sayso::cli)
  else()
    find_program(SAYSO_PROGRAM sayso REQUIRED NO_CMAKE_FIND_ROOT_PATH)
    set(program "${SAYSO_PROGRAM}")
  endif()

  cmake_path(ABSOLUTE_PATH output OUTPUT_VARIABLE beside_sources)
  cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  if(EXISTS "${beside_sources}" AND NOT beside_sources STREQUAL output)
    message(WARNING "A target that lists this database will take ${beside_sources}, and not build ${output}. Delete it.")
  endif()
  cmake_path(ABSOLUTE_PATH given_SOURCE)
  if(given_BASE)
    cmake_path(ABSOLUTE_PATH given_BASE BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    list(APPEND given_OPTIONS --base "${given_BASE}")
  endif()
  cmake_path(GET output PARENT_PATH folder)
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${program}" build "${given_SOURCE}" -o "${output}" --depfile "${output}.d" ${given_OPTIONS}
    DEPENDS "${program}" "${given_SOURCE}" ${given_BASE}
    DEPFILE "${output}.d" VERBATIM)
endfunction()
