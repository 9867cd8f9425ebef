# sayso.so for `require "sayso"`, and sayso::lua for an engine that embeds Lua.
find_package(Lua 5.4 EXACT REQUIRED)

# The Lua half is compiled in, so that there is one file to ship. Each uses only those before it.
set(scripts "")
foreach(name checks criteria batches level recorder sayso)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.lua)
  string(HEX ${name} name_bytes)
  file(READ ${name}.lua text_bytes HEX)
  string(APPEND scripts "${name_bytes}00${text_bytes}00")
endforeach()
string(REGEX REPLACE "(..)" "0x\\1," scripts "${scripts}00")
file(CONFIGURE OUTPUT script.inc CONTENT "${scripts}\n")

set(sources calls.c collector.c cues.c database.c director.c facts.c languages.c module.c mounts.c quests.c
  runtime.c saves.c scenes.c speakers.c speech.c values.c)
add_library(sayso_lua STATIC ${sources})
add_library(sayso::lua ALIAS sayso_lua)
add_library(sayso_lua_module MODULE ${sources})
set_target_properties(sayso_lua_module PROPERTIES PREFIX "" OUTPUT_NAME sayso)
foreach(target sayso_lua sayso_lua_module)
  set_target_properties(${target} PROPERTIES C_STANDARD 99 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_include_directories(${target} SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
  target_link_libraries(${target} PUBLIC sayso::sayso)
endforeach()

# Elsewhere the module takes Lua's functions from the program that loads it.
if(WIN32)
  target_link_libraries(sayso_lua_module PRIVATE ${LUA_LIBRARIES})
  target_compile_definitions(sayso_lua_module PRIVATE SAYSO_LUA_DLL)
elseif(APPLE)
  target_link_options(sayso_lua_module PRIVATE -undefined dynamic_lookup)
else()
  target_link_options(sayso_lua_module PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
endif()

if(SAYSO_INSTALL)
  install(TARGETS sayso_lua_module DESTINATION "${CMAKE_INSTALL_LIBDIR}/lua/5.4")
endif()
