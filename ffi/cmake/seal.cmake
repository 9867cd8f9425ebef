# Turns an ELF static library into one object whose only global symbols are sayso's. Two Rust
# libraries otherwise clash on the parts of Rust's runtime that each holds.
#
#   cmake -DINPUT=libsayso.a -DOUTPUT=sealed/libsayso.a [-DLD=ld -DOBJCOPY=objcopy -DAR=ar] -P seal.cmake
cmake_minimum_required(VERSION 3.21)

foreach(tool LD OBJCOPY AR)
  if(NOT ${tool})
    string(TOLOWER ${tool} ${tool})
  endif()
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/exports.cmake")
if(NOT HEADER)
  set(HEADER "${CMAKE_CURRENT_LIST_DIR}/../../include/sayso.h")
endif()
sayso_exports(exports "${HEADER}")

execute_process(COMMAND "${LD}" --version OUTPUT_VARIABLE version)
set(removals "")
if(version MATCHES "LLD")
  # It lacks GNU ld's flags for these, so objcopy dissolves the section groups.
  list(TRANSFORM exports PREPEND --undefined= OUTPUT_VARIABLE options)
  set(removals -R .group -R .llvm_addrsig)
  # It learns the CPU from an object, and does not look inside an archive for one.
  list(APPEND options --whole-archive)
  # GNU's objcopy cannot read what it writes.
  execute_process(COMMAND "${OBJCOPY}" --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "LLVM")
    cmake_path(GET LD PARENT_PATH folder)
    find_program(llvm_objcopy llvm-objcopy HINTS "${folder}" REQUIRED)
    set(OBJCOPY "${llvm_objcopy}")
  endif()
else()
  list(TRANSFORM exports PREPEND --require-defined= OUTPUT_VARIABLE options)
  list(APPEND options --force-group-allocation)
endif()
if(EMULATION)
  list(APPEND options -m ${EMULATION})
endif()

set(object "${OUTPUT}.o")
# --unique keeps same-named sections apart, so that the game's linker can still drop unused ones.
execute_process(COMMAND "${LD}" -r --gc-sections --unique ${options} "${INPUT}" -o "${object}"
  COMMAND_ERROR_IS_FATAL ANY)
# `ld -r` leaves the imports of dropped code behind, no longer weak, which would break another
# library's weak use of them. Function names stay, for profilers and crash reports.
list(APPEND removals -R .llvmbc -R .llvmcmd --strip-unneeded --keep-symbol=_ZN* --keep-symbol=_R*)
if(FLAVOUR STREQUAL console)
  # Linking with Rust's prebuilt `core` brings unwind tables back, whatever the compiler is told.
  list(APPEND removals -R .eh_frame -R .gcc_except_table*)
endif()
execute_process(COMMAND "${OBJCOPY}" --wildcard --keep-global-symbol=sayso_* ${removals} "${object}"
  COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${OUTPUT}")
execute_process(COMMAND "${AR}" rcs "${OUTPUT}" "${object}" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${object}")
