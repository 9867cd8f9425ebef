# Both flavours can be installed into one prefix, which may then be moved.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/sayso")
set(shared_folder "${CMAKE_INSTALL_LIBDIR}")
if(WIN32)
  set(shared_folder "${CMAKE_INSTALL_BINDIR}")
endif()

install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE-APACHE" "${PROJECT_SOURCE_DIR}/LICENSE-MIT"
  DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/sayso")

# Gives an installed library a second name, by a link where there are links.
function(sayso_install_alias name alias)
  install(CODE "
    cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${CMAKE_INSTALL_LIBDIR}\" OUTPUT_VARIABLE folder)
    set(alias \"\$ENV{DESTDIR}\${folder}/${alias}\")
    file(CREATE_LINK ${name} \"\${alias}\" SYMBOLIC RESULT failure)
    if(failure)
      file(COPY_FILE \"\$ENV{DESTDIR}\${folder}/${name}\" \"\${alias}\")
    endif()
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${folder}/${alias}\")")
endfunction()

install(FILES "${static_library}" TYPE LIB RENAME ${static_name})
# -lsayso would find the shared library first, and a bare path is put before the program's objects.
set(pc_name ${package_name})
if(is_standard AND static_suffix STREQUAL .a)
  set(pc_name sayso-static)
  sayso_install_alias(${static_name} libsayso-static.a)
endif()
if(SAYSO_SHARED)
  install(PROGRAMS "${copies}/${loaded_name}" DESTINATION "${shared_folder}")
  if(NOT loaded_name STREQUAL shared_name)
    sayso_install_alias(${loaded_name} ${shared_name})
  endif()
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
