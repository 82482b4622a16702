target_sources(changedet PRIVATE
  src/boundary.cpp src/convert.cpp src/detector.cpp src/map.cpp src/mapper.cpp
  src/names.cpp src/options.cpp src/recorder.cpp)
target_include_directories(changedet PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_options(changedet PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(changedet PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

install(FILES changedet.h TYPE INCLUDE)
if(SKBUILD)
  # A wheel cannot hold symbolic links, so its copy of the library has one plain name.
  install(FILES $<TARGET_FILE:changedet> DESTINATION changedet COMPONENT python
          RENAME libchangedet.so)
endif()

# The C ABI only grows, but the C++ structs may change with each minor version.
set_target_properties(changedet PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
