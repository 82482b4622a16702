# How the project's own targets are compiled. Nothing here reaches a consumer.

function(changedet_configure target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_definitions(${target} PRIVATE EIGEN_MPL2_ONLY
    CHANGEDET_WITH_OPENCV=$<BOOL:${CHANGEDET_WITH_OPENCV}>)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno
    $<$<BOOL:${CHANGEDET_WERROR}>:-Werror>)
  # A parent project with no build type would otherwise get a library too slow to use.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2 -DNDEBUG>)
endfunction()

# changedet_add_part(NAME SOURCES ... LINK ...) makes changedet_NAME, an internal static library.
function(changedet_add_part name)
  cmake_parse_arguments(PART "" "" "SOURCES;LINK" ${ARGN})
  add_library(changedet_${name} STATIC ${PART_SOURCES})
  changedet_configure(changedet_${name})
  target_link_libraries(changedet_${name} PUBLIC changedet_modules ${PART_LINK})
endfunction()
