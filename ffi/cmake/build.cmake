# Runs cargo, and defines the imported targets for what it builds.

set(copies "${CMAKE_CURRENT_BINARY_DIR}/built")
file(MAKE_DIRECTORY "${copies}")

# Cargo knows what is out of date, so it always runs. Its results are copied only if they changed.
function(sayso_add_cargo name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "TARGET;PROFILE" "FILES;RUSTFLAGS;ARGUMENTS")
  string(REGEX REPLACE "^dev$" debug folder ${given_PROFILE})
  list(APPEND given_ARGUMENTS --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml" --locked --profile ${given_PROFILE})
  list(TRANSFORM given_FILES PREPEND "${copies}/" OUTPUT_VARIABLE byproducts)
  add_custom_target(${name} ${given_UNPARSED_ARGUMENTS}
    COMMAND "${CMAKE_COMMAND}" "-DCARGO=${SAYSO_CARGO}" "-DARGUMENTS=${given_ARGUMENTS}"
            "-DRUSTFLAGS=${given_RUSTFLAGS}" "-DRUST_TARGET=${given_TARGET}" -DRUST_HOST=${rust_host}
            "-DTARGET_DIR=${SAYSO_CARGO_DIR}" -DPROFILE_DIR=${folder} "-DFILES=${given_FILES}"
            "-DCOPIES=${copies}" "-DPROBE=${CMAKE_CURRENT_BINARY_DIR}/probes/${name}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cargo.cmake"
    BYPRODUCTS ${byproducts} USES_TERMINAL VERBATIM)
endfunction()

if(SAYSO_DEBUG)
  set(library_profile dev)
  set(cli_profile dev)
else()
  set(library_profile ${SAYSO_FLAVOUR})
  set(cli_profile standard)
endif()

separate_arguments(library_options NATIVE_COMMAND "${SAYSO_CARGO_FLAGS}")
set(rustflags "")
if(NOT is_standard)
  # Nothing unwinds, and the tables for it are a sixth of the size. Frame pointers keep backtraces.
  # Inlining less of what is not marked for it saves a further 8 KB.
  set(rustflags -Cforce-unwind-tables=no -Cforce-frame-pointers=yes -Cllvm-args=-inline-threshold=20)
  list(APPEND library_options --no-default-features)
elseif(SAYSO_WORKBOOKS)
  list(APPEND library_options --features workbooks)
elseif(SAYSO_COMPILER OR SAYSO_LUA)
  list(APPEND library_options --features compiler)
endif()

if(SAYSO_DIALECTS)
  list(APPEND library_options --features dialects)
endif()
if(SAYSO_STORY)
  list(APPEND library_options --features story)
endif()
if(SAYSO_AGENTS)
  list(APPEND library_options --features agents)
endif()

# What Rust's standard library needs of the system.
if(NOT is_standard OR APPLE)
  set(system_libraries "")
elseif(WIN32)
  set(system_libraries kernel32 ntdll userenv ws2_32 dbghelp bcrypt advapi32)
elseif(ANDROID)
  set(system_libraries dl m)
else()
  set(system_libraries pthread ${CMAKE_DL_LIBS} m)
endif()

set(package_name sayso)
if(NOT is_standard)
  set(package_name sayso-console)
endif()
set(cargo_static ${static_prefix}sayso${static_suffix})
set(static_name ${static_prefix}${package_name}${static_suffix})

set(built ${cargo_static})
set(crate_types staticlib)
if(SAYSO_SHARED)
  list(APPEND built ${shared_name} ${import_name})
  set(crate_types staticlib,cdylib)
endif()
sayso_add_cargo(sayso_cargo TARGET "${rust_target}" PROFILE ${library_profile} FILES ${built}
  RUSTFLAGS ${rustflags} ARGUMENTS rustc -p libsayso --crate-type ${crate_types} ${library_options})

set(static_library "${copies}/${cargo_static}")
if(SAYSO_SEAL)
  set(static_library "${CMAKE_CURRENT_BINARY_DIR}/${static_name}")
  add_custom_command(OUTPUT "${static_library}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${copies}/${cargo_static}" "-DOUTPUT=${static_library}"
            ${seal_tools} -DFLAVOUR=${SAYSO_FLAVOUR}
            -P "${CMAKE_CURRENT_LIST_DIR}/seal.cmake"
    DEPENDS "${copies}/${cargo_static}" "${CMAKE_CURRENT_LIST_DIR}/seal.cmake" VERBATIM)
endif()
add_custom_target(sayso_library ALL DEPENDS "${static_library}")
add_dependencies(sayso_library sayso_cargo)

add_library(sayso::sayso STATIC IMPORTED GLOBAL)
add_dependencies(sayso::sayso sayso_library)
set_target_properties(sayso::sayso PROPERTIES
  IMPORTED_LOCATION "${static_library}"
  INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include"
  INTERFACE_LINK_LIBRARIES "${system_libraries}")

if(SAYSO_SHARED)
  if(NOT loaded_name STREQUAL shared_name)
    add_custom_command(TARGET sayso_cargo POST_BUILD
      COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${copies}/${shared_name}" "${copies}/${loaded_name}"
      BYPRODUCTS "${copies}/${loaded_name}" VERBATIM)
  endif()
  add_library(sayso::shared SHARED IMPORTED GLOBAL)
  add_dependencies(sayso::shared sayso_library)
  set_target_properties(sayso::shared PROPERTIES
    IMPORTED_LOCATION "${copies}/${loaded_name}"
    IMPORTED_IMPLIB "${copies}/${import_name}"
    INTERFACE_COMPILE_DEFINITIONS SAYSO_DLL
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")
endif()

if(SAYSO_CLI)
  sayso_add_cargo(sayso_cli ALL TARGET "${cli_target}" PROFILE ${cli_profile} FILES ${cli_name}
    ARGUMENTS build -p sayso-cli)
  if(cli_target STREQUAL rust_host)
    add_executable(sayso::cli IMPORTED GLOBAL)
    add_dependencies(sayso::cli sayso_cli)
    set_target_properties(sayso::cli PROPERTIES IMPORTED_LOCATION "${copies}/${cli_name}")
  endif()
endif()
