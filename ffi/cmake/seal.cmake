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
sayso_require_exports(exports "${CMAKE_CURRENT_LIST_DIR}/../../include/sayso.h")

set(object "${OUTPUT}.o")
# --unique keeps same-named sections apart, so that the game's linker can still drop unused ones.
execute_process(COMMAND "${LD}" -r --gc-sections --unique --force-group-allocation ${exports} "${INPUT}" -o "${object}"
  COMMAND_ERROR_IS_FATAL ANY)
# `ld -r` leaves the imports of dropped code behind, no longer weak, which would break another
# library's weak use of them. Function names stay, for profilers and crash reports.
set(removals -R .llvmbc -R .llvmcmd --strip-unneeded --keep-symbol=_ZN* --keep-symbol=_R*)
if(FLAVOUR STREQUAL console)
  # Linking with Rust's prebuilt `core` brings unwind tables back, whatever the compiler is told.
  list(APPEND removals -R .eh_frame -R .gcc_except_table*)
endif()
execute_process(COMMAND "${OBJCOPY}" --wildcard --keep-global-symbol=sayso_* ${removals} "${object}"
  COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${OUTPUT}")
execute_process(COMMAND "${AR}" rcs "${OUTPUT}" "${object}" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${object}")
