# Gives sayso::sayso, and sayso::shared and sayso::cli if they are installed. Set SAYSO_FLAVOUR to
# standard or console to choose between flavours that are installed together.
cmake_policy(VERSION 3.21...3.31)

if(SAYSO_FLAVOUR)
  set(sayso_FLAVOUR "${SAYSO_FLAVOUR}")
elseif(EXISTS "${CMAKE_CURRENT_LIST_DIR}/sayso-standard.cmake")
  set(sayso_FLAVOUR standard)
else()
  set(sayso_FLAVOUR console)
endif()

if(NOT EXISTS "${CMAKE_CURRENT_LIST_DIR}/sayso-${sayso_FLAVOUR}.cmake")
  set(sayso_FOUND FALSE)
  set(sayso_NOT_FOUND_MESSAGE "sayso's ${sayso_FLAVOUR} flavour is not installed here")
elseif(NOT TARGET sayso::sayso)
  include("${CMAKE_CURRENT_LIST_DIR}/sayso-${sayso_FLAVOUR}.cmake")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/sayso-databases.cmake")
