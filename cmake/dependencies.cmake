# Every dependency comes from the system.

# For the libraries that ship no CMake package.
function(changedet_find_library name header library)
  find_path(CHANGEDET_${name}_INCLUDE ${header} PATH_SUFFIXES ${ARGN} REQUIRED)
  find_library(CHANGEDET_${name}_LIBRARY ${library} REQUIRED)
  add_library(changedet_dep::${name} UNKNOWN IMPORTED)
  set_target_properties(changedet_dep::${name} PROPERTIES
    IMPORTED_LOCATION ${CHANGEDET_${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${CHANGEDET_${name}_INCLUDE})
endfunction()

# No version is asked of Eigen or nanoflann: their packages reject or misstate usable ones.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nanoflann REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(hwy REQUIRED CONFIG)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(PNG REQUIRED)
find_package(nlohmann_json REQUIRED)
changedet_find_library(zstd zstd.h zstd)
changedet_find_library(svm svm.h svm libsvm)
changedet_find_library(turbojpeg turbojpeg.h turbojpeg)

add_library(changedet_solver INTERFACE)
if(CHANGEDET_BOOST_SOLVER)
  find_package(Boost REQUIRED)
  target_link_libraries(changedet_solver INTERFACE Boost::headers)
  target_compile_definitions(changedet_solver INTERFACE CHANGEDET_BOOST_SOLVER)
  message(STATUS "changedet: Boost.Graph solver; the library falls under Apache-2.0")
else()
  changedet_find_library(maxflow maxflow.h maxflow maxflow-3.0)
  target_link_libraries(changedet_solver INTERFACE changedet_dep::maxflow)
  message(STATUS "changedet: maxflow solver; the binaries fall under GPL-3.0-or-later "
                 "(-DCHANGEDET_BOOST_SOLVER=ON avoids that)")
endif()

if(CHANGEDET_WITH_OPENCV)
  find_package(OpenCV 4 REQUIRED COMPONENTS core imgproc features2d imgcodecs)
endif()

if(CHANGEDET_BUILD_COMMAND)
  find_package(CLI11 REQUIRED)
  find_package(tomlplusplus REQUIRED)
  changedet_find_library(lzf lzf.h lzf liblzf)
endif()
