cmake_minimum_required(VERSION 3.22)
project(installed_consumer CXX)

# The package may set variables of its own name, and must leave all others as they were.
set(Boost_LIBRARIES mine)
set(PACKAGE_PREFIX_DIR mine)
get_cmake_property(before VARIABLES)
find_package(changedet 0.2 REQUIRED)
get_cmake_property(added VARIABLES)
get_cmake_property(cached CACHE_VARIABLES)
list(REMOVE_ITEM added before ${before} ${cached})
list(FILTER added EXCLUDE REGEX "^changedet_")
if(added OR NOT Boost_LIBRARIES STREQUAL "mine" OR NOT PACKAGE_PREFIX_DIR STREQUAL "mine")
  message(FATAL_ERROR "find_package(changedet) set or changed a consumer's variables: ${added}")
endif()

add_executable(facade ../facade.cpp)
target_link_libraries(facade PRIVATE changedet::changedet)

if(WITH_MODULES)
  find_package(changedet REQUIRED COMPONENTS modules)
  add_executable(segmenter ../segmenter.cpp)
  target_link_libraries(segmenter PRIVATE changedet::modules)

  find_package(Eigen3 REQUIRED NO_MODULE)
  add_executable(native_eigen ../native_eigen.cpp)
  target_compile_options(native_eigen PRIVATE -O1 -march=native)
  target_link_libraries(native_eigen PRIVATE changedet::changedet Eigen3::Eigen)
endif()
