# Both flavours can be installed into one prefix, which may then be moved.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/sayso")
set(shared_folder "${CMAKE_INSTALL_LIBDIR}")
if(WIN32)
  set(shared_folder "${CMAKE_INSTALL_BINDIR}")
endif()

install(FILES "${PROJECT_SOURCE_DIR}/include/sayso.h" "${PROJECT_SOURCE_DIR}/include/sayso.hpp"
  "${PROJECT_SOURCE_DIR}/include/sayso_actions.hpp"
  "${PROJECT_SOURCE_DIR}/include/sayso_stage.hpp"
  "${PROJECT_SOURCE_DIR}/include/sayso_languages.hpp" TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE-APACHE" "${PROJECT_SOURCE_DIR}/LICENSE-MIT"
  DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/sayso")
install(FILES "${static_library}" TYPE LIB RENAME ${static_name})
if(SAYSO_SHARED)
  install(PROGRAMS "${copies}/${shared_name}" DESTINATION "${shared_folder}")
  if(import_name)
    install(FILES "${copies}/${import_name}" TYPE LIB)
  endif()
endif()
if(SAYSO_CLI)
  install(PROGRAMS "${copies}/${cli_name}" TYPE BIN)
endif()

configure_package_config_file(cmake/sayso-flavour.cmake.in sayso-${SAYSO_FLAVOUR}.cmake
  INSTALL_DESTINATION "${package_folder}" NO_CHECK_REQUIRED_COMPONENTS_MACRO
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_folder)
write_basic_package_version_file(sayso-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/sayso-config.cmake cmake/sayso-databases.cmake
  "${CMAKE_CURRENT_BINARY_DIR}/sayso-${SAYSO_FLAVOUR}.cmake"
  "${CMAKE_CURRENT_BINARY_DIR}/sayso-config-version.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE pc_libraries)
list(JOIN pc_libraries " " pc_libraries)
configure_file(cmake/sayso.pc.in ${package_name}.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${package_name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
