# Runs cargo, and defines the imported targets for what it builds.

set(cargo_options --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml" --target-dir "${SAYSO_CARGO_DIR}" --locked)
if(SAYSO_DEBUG)
  set(library_profile dev)
  set(library_folder debug)
  set(cli_profile dev)
  set(cli_folder debug)
else()
  set(library_profile ${SAYSO_FLAVOUR})
  set(library_folder ${SAYSO_FLAVOUR})
  set(cli_profile standard)
  set(cli_folder standard)
endif()

separate_arguments(library_options NATIVE_COMMAND "${SAYSO_CARGO_FLAGS}")
if(SAYSO_RUST_TARGET)
  list(APPEND library_options --target "${SAYSO_RUST_TARGET}")
  string(REGEX REPLACE "^.*/|\\.json$" "" target_folder "${SAYSO_RUST_TARGET}")
  set(library_folder "${target_folder}/${library_folder}")
endif()
if(NOT is_standard)
  # Nothing unwinds, and the tables for it are a sixth of the size. Frame pointers keep backtraces.
  # Inlining less of what is not marked for it saves a further 8 KB.
  list(APPEND library_options --no-default-features
    --config "build.rustflags='-Cforce-unwind-tables=no -Cforce-frame-pointers=yes -Cllvm-args=-inline-threshold=20'")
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
set(cargo_static ${CMAKE_STATIC_LIBRARY_PREFIX}sayso${CMAKE_STATIC_LIBRARY_SUFFIX})
set(static_name ${CMAKE_STATIC_LIBRARY_PREFIX}${package_name}${CMAKE_STATIC_LIBRARY_SUFFIX})
set(shared_name libsayso${CMAKE_SHARED_LIBRARY_SUFFIX})
set(import_name "")
if(MSVC)
  set(shared_name sayso.dll)
  set(import_name sayso.dll.lib)
elseif(WIN32)
  set(shared_name sayso.dll)
  set(import_name libsayso.dll.a)
endif()
set(cli_name sayso)
if(CMAKE_HOST_WIN32)
  set(cli_name sayso.exe)
endif()

set(built ${cargo_static})
set(crate_types staticlib)
if(SAYSO_SHARED)
  list(APPEND built ${shared_name} ${import_name})
  set(crate_types staticlib,cdylib)
endif()

# Cargo knows what is out of date, so it always runs. Its results are copied only if they changed.
set(copies "${CMAKE_CURRENT_BINARY_DIR}/built")
file(MAKE_DIRECTORY "${copies}")
list(TRANSFORM built PREPEND "${SAYSO_CARGO_DIR}/${library_folder}/" OUTPUT_VARIABLE originals)
list(TRANSFORM built PREPEND "${copies}/")
add_custom_target(sayso_cargo
  COMMAND "${SAYSO_CARGO}" rustc -p libsayso ${cargo_options} --profile ${library_profile}
          --crate-type ${crate_types} ${library_options}
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${originals} "${copies}"
  BYPRODUCTS ${built} USES_TERMINAL VERBATIM)

set(static_library "${copies}/${cargo_static}")
if(SAYSO_SEAL)
  foreach(tool ld objcopy)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-prog-name=${tool}
      OUTPUT_VARIABLE ${tool} OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  set(static_library "${CMAKE_CURRENT_BINARY_DIR}/${static_name}")
  add_custom_command(OUTPUT "${static_library}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${copies}/${cargo_static}" "-DOUTPUT=${static_library}"
            "-DLD=${ld}" "-DOBJCOPY=${objcopy}" "-DAR=${CMAKE_AR}" -DFLAVOUR=${SAYSO_FLAVOUR}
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
  add_library(sayso::shared SHARED IMPORTED GLOBAL)
  add_dependencies(sayso::shared sayso_library)
  set_target_properties(sayso::shared PROPERTIES
    IMPORTED_LOCATION "${copies}/${shared_name}"
    IMPORTED_IMPLIB "${copies}/${import_name}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")
endif()

if(SAYSO_CLI)
  add_custom_target(sayso_cli ALL
    COMMAND "${SAYSO_CARGO}" build -p sayso-cli ${cargo_options} --profile ${cli_profile}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${SAYSO_CARGO_DIR}/${cli_folder}/${cli_name}" "${copies}"
    BYPRODUCTS "${copies}/${cli_name}" USES_TERMINAL VERBATIM)
  add_executable(sayso::cli IMPORTED GLOBAL)
  add_dependencies(sayso::cli sayso_cli)
  set_target_properties(sayso::cli PROPERTIES IMPORTED_LOCATION "${copies}/${cli_name}")
endif()
