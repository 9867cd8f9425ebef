# Defines SAYSO_SEAL, which is on by default where the toolchain's own tools can seal an archive.

if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  set(SAYSO_SEAL OFF)
  return()
endif()

set(seal_tools "-DAR=${CMAKE_AR}")
foreach(tool LD OBJCOPY)
  string(TOLOWER ${tool} program)
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-prog-name=${program}
    OUTPUT_VARIABLE program OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  list(APPEND seal_tools "-D${tool}=${program}")
endforeach()
if(rust_target MATCHES "^i.86-.*linux")
  # One ld serves -m32 too, and has to be told.
  list(APPEND seal_tools -DEMULATION=elf_i386)
endif()

set(trial "${CMAKE_CURRENT_BINARY_DIR}/probes/seal")
file(CONFIGURE OUTPUT "${trial}/trial.c" CONTENT "int sayso_trial(void);\nint sayso_trial(void) { return 0; }\n")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
try_compile(is_compiled "${trial}" "${trial}/trial.c" COPY_FILE "${trial}/open.a")
unset(CMAKE_TRY_COMPILE_TARGET_TYPE)
unset(is_compiled CACHE)
execute_process(COMMAND "${CMAKE_COMMAND}" "-DINPUT=${trial}/open.a" "-DOUTPUT=${trial}/sealed.a"
  "-DHEADER=${trial}/trial.c" ${seal_tools} -P "${CMAKE_CURRENT_LIST_DIR}/seal.cmake"
  RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
string(COMPARE EQUAL "${status}" 0 can_seal)

option(SAYSO_SEAL "Hide all of the static library's symbols but its own" ${can_seal})
if(SAYSO_SEAL AND NOT can_seal)
  message(FATAL_ERROR "This toolchain's ld and objcopy cannot seal the library. Turn SAYSO_SEAL off.\n${errors}")
elseif(NOT can_seal)
  message(STATUS "sayso: this toolchain's ld and objcopy cannot seal the library, so it is left unsealed")
endif()
