cmake_minimum_required(VERSION 3.22)
project(installed_consumer CXX)

find_package(changedet 0.1 REQUIRED)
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
