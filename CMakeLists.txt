cmake_minimum_required(VERSION 3.22)
project(changedet VERSION 0.3.0 LANGUAGES C CXX
        DESCRIPTION "Live lidar and camera change detection for mobile robots")

option(CHANGEDET_WITH_OPENCV "Build the words camera model, and read images in the command" ON)
option(CHANGEDET_BOOST_SOLVER "Cut graphs with Boost.Graph in place of the GPL maxflow" OFF)
option(CHANGEDET_FETCH_MISSING "Download Highway and toml++ where the system has none new enough" OFF)
option(CHANGEDET_BUILD_STATIC "Also build the library as changedet::static" OFF)
option(CHANGEDET_BUILD_COMMAND "Build the changedet command" ${PROJECT_IS_TOP_LEVEL})
option(CHANGEDET_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(CHANGEDET_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(CHANGEDET_BUILD_FUZZERS "Build the libFuzzer targets; see tests/fuzz/run" OFF)
option(CHANGEDET_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# The algorithms, as headers that work without the compiled library.
add_library(changedet_modules INTERFACE)
add_library(changedet::modules ALIAS changedet_modules)
target_compile_features(changedet_modules INTERFACE cxx_std_17)
target_include_directories(changedet_modules INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(changedet_modules INTERFACE ${changedet_module_dependencies})
target_compile_definitions(changedet_modules INTERFACE
  $<$<BOOL:${CHANGEDET_BOOST_SOLVER}>:CHANGEDET_BOOST_SOLVER>)

# The facade and the C ABI. Each folder below adds its own sources.
add_library(changedet SHARED)
add_library(changedet::changedet ALIAS changedet)
changedet_configure(changedet)
target_include_directories(changedet INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_subdirectory(src/kernels)
add_subdirectory(src/output)
add_subdirectory(src/store)
add_subdirectory(src/model)
add_subdirectory(src/lidar)
add_subdirectory(src/camera)
add_subdirectory(src/facade)
add_subdirectory(src/report)
add_subdirectory(capi)
if(CHANGEDET_BUILD_STATIC)
  include(cmake/static.cmake)
endif()

if(CHANGEDET_BUILD_COMMAND)
  add_subdirectory(src/io)
  add_subdirectory(src/sim)
  add_subdirectory(src/training)
  add_subdirectory(src/cli)
  if(CHANGEDET_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(examples)
  endif()
endif()

include(cmake/install.cmake)
