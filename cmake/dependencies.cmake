# Dependencies come from the system. packages.txt lists Debian's, and docs/building.md their versions.
include(${CMAKE_CURRENT_LIST_DIR}/fetch.cmake)

set(changedet_uses_boost ${CHANGEDET_BOOST_SOLVER})
include(${CMAKE_CURRENT_LIST_DIR}/module_dependencies.cmake)
if(CHANGEDET_BOOST_SOLVER)
  message(STATUS "changedet: Boost.Graph solver; the library falls under Apache-2.0")
else()
  message(STATUS "changedet: maxflow solver; the binaries fall under GPL-3.0-or-later "
                 "(-DCHANGEDET_BOOST_SOLVER=ON avoids that)")
endif()

find_package(hwy 1.0.3 QUIET CONFIG)
if(NOT TARGET hwy::hwy)
  changedet_fetch_highway(1.0.3)
endif()
find_package(TBB 2021.1 REQUIRED)
find_package(Threads REQUIRED)
find_package(SQLite3 3.31 REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
changedet_find_library(zstd zstd.h zstd)
changedet_find_library(turbojpeg turbojpeg.h turbojpeg)
set(needed ${changedet_module_dependencies} changedet_dep::zstd changedet_dep::turbojpeg)

if(CHANGEDET_WITH_OPENCV)
  find_package(OpenCV 4.5 REQUIRED COMPONENTS core imgproc features2d imgcodecs)
endif()

if(CHANGEDET_BUILD_COMMAND)
  find_package(CLI11 2.1 REQUIRED)
  find_package(tomlplusplus 3.3 QUIET)
  if(NOT TARGET tomlplusplus::tomlplusplus)
    changedet_fetch_tomlplusplus(3.3)
  endif()
  changedet_find_library(lzf lzf.h lzf liblzf)
  list(APPEND needed changedet_dep::lzf)
  if(CHANGEDET_WITH_OPENCV)
    find_package(JPEG REQUIRED)  # libjpeg-turbo's, which can give BGR.
    # Shared image codecs are loaded on demand, and static ones are linked.
    get_target_property(changedet_codecs_type opencv_imgcodecs TYPE)
    if(changedet_codecs_type STREQUAL "SHARED_LIBRARY")
      get_target_property(changedet_codecs_file opencv_imgcodecs LOCATION)
    endif()
  endif()
  changedet_find_library(laszip laszip/laszip_api.h laszip)  # Optional: it reads LAZ.
endif()

changedet_list_missing(missing ${needed})
if(missing)
  message(FATAL_ERROR "changedet needs ${missing}; see ${CMAKE_CURRENT_LIST_DIR}/packages.txt")
endif()
