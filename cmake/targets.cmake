# How the project's own targets are compiled. Nothing here reaches a consumer.

# Sets `result` to an include path that leads to the given folders of src/ and to no other.
function(changedet_link_folders result)
  set(links ${CMAKE_CURRENT_BINARY_DIR}/visible)
  file(MAKE_DIRECTORY ${links})
  foreach(folder ${ARGN})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${folder} ${links}/${folder} SYMBOLIC)
  endforeach()
  set(${result} ${links} PARENT_SCOPE)
endfunction()

# changedet_configure(TARGET [SEES FOLDER...]). With SEES, the rest of src/ cannot be included.
function(changedet_configure target)
  cmake_parse_arguments(TARGET "" "" SEES ${ARGN})
  set(private_headers ${PROJECT_SOURCE_DIR}/src)
  if(TARGET_SEES)
    changedet_link_folders(private_headers ${TARGET_SEES})
  endif()
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PRIVATE ${private_headers})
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
