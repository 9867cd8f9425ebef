# Runs cargo at build time, and copies the FILES that changed into COPIES. It builds for RUST_TARGET
# whatever cargo's default is, and adds RUSTFLAGS to those that the user has set in any way.
#
# It also takes CARGO, ARGUMENTS, RUST_HOST, TARGET_DIR, PROFILE_DIR, and a folder of its own, PROBE.
cmake_minimum_required(VERSION 3.21)

# Cargo takes flags from the first of four places that has any, and has no stable way to print them
# or its default target. It does tell both to a build script.
file(CONFIGURE OUTPUT "${PROBE}/Cargo.toml" CONTENT [[
[workspace]
[package]
name = "sayso-probe"
version = "0.0.0"
edition = "2021"
[lib]
path = "build.rs"
]])
file(CONFIGURE OUTPUT "${PROBE}/build.rs" CONTENT [[
#![allow(warnings)]
fn main() {
    for name in ["CARGO_ENCODED_RUSTFLAGS", "OUT_DIR", "RUSTC"] {
        std::fs::write(name, std::env::var(name).unwrap()).unwrap();
    }
    // So that cargo goes no further, and runs it again next time.
    std::process::exit(1);
}
]])
string(REGEX MATCHALL "--config[;=][^;]+|-Z;?[^;]+" settings "${ARGUMENTS}")
string(REGEX REPLACE "-Z;?build-std[^;]*" "" settings "${settings}")

macro(probe)
  file(REMOVE "${PROBE}/RUSTC")
  execute_process(COMMAND "${CARGO}" check --quiet --manifest-path "${PROBE}/Cargo.toml"
    --target-dir "${PROBE}/target" ${settings} ${target_option} ERROR_VARIABLE errors)
endmacro()

set(target_option --target "${RUST_TARGET}")
string(REGEX REPLACE "^.*/|\\.json$" "" target_folder "${RUST_TARGET}")
if(RUST_TARGET STREQUAL RUST_HOST)
  # Naming no target shares the build with plain cargo's, if that is for this machine too.
  set(target_option "")
  probe()
  set(folder "")
  if(EXISTS "${PROBE}/RUSTC")
    file(READ "${PROBE}/OUT_DIR" folder)
  endif()
  if(folder MATCHES "[/\\]target[/\\]debug[/\\]build[/\\]sayso-probe")
    set(target_folder "")
  else()
    set(target_option --target "${RUST_TARGET}")
  endif()
endif()

if(RUSTFLAGS)
  probe()
  if(NOT EXISTS "${PROBE}/RUSTC")
    message(FATAL_ERROR "Cargo cannot build for ${RUST_TARGET}:\n${errors}")
  endif()
  file(READ "${PROBE}/RUSTC" rustc)
  # Windows on 64-bit CPUs walks every stack by the tables.
  execute_process(COMMAND "${rustc}" ${target_option} ${RUSTFLAGS} --print sysroot OUTPUT_QUIET ERROR_VARIABLE errors)
  if(errors MATCHES "requires unwind tables")
    list(REMOVE_ITEM RUSTFLAGS -Cforce-unwind-tables=no)
  endif()
  # The user's come last, so that they win.
  string(ASCII 31 separator)
  list(JOIN RUSTFLAGS "${separator}" flags)
  file(READ "${PROBE}/CARGO_ENCODED_RUSTFLAGS" users)
  if(NOT users STREQUAL "")
    string(APPEND flags "${separator}${users}")
  endif()
  set(ENV{CARGO_ENCODED_RUSTFLAGS} "${flags}")
endif()

execute_process(COMMAND "${CARGO}" ${ARGUMENTS} --target-dir "${TARGET_DIR}" ${target_option} RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "Cargo could not build sayso for ${RUST_TARGET}")
endif()
foreach(name ${FILES})
  file(COPY_FILE "${TARGET_DIR}/${target_folder}/${PROFILE_DIR}/${name}" "${COPIES}/${name}" ONLY_IF_DIFFERENT)
endforeach()
