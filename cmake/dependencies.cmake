# Every dependency comes from the system; packages.txt lists Debian's.

set(changedet_uses_boost ${CHANGEDET_BOOST_SOLVER})
include(${CMAKE_CURRENT_LIST_DIR}/module_dependencies.cmake)
if(CHANGEDET_BOOST_SOLVER)
  message(STATUS "changedet: Boost.Graph solver; the library falls under Apache-2.0")
else()
  message(STATUS "changedet: maxflow solver; the binaries fall under GPL-3.0-or-later "
                 "(-DCHANGEDET_BOOST_SOLVER=ON avoids that)")
endif()

find_package(hwy REQUIRED CONFIG)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(PNG REQUIRED)
find_package(nlohmann_json REQUIRED)
changedet_find_library(zstd zstd.h zstd)
changedet_find_library(turbojpeg turbojpeg.h turbojpeg)
set(needed ${changedet_module_dependencies} changedet_dep::zstd changedet_dep::turbojpeg)

if(CHANGEDET_WITH_OPENCV)
  find_package(OpenCV 4 REQUIRED COMPONENTS core imgproc features2d imgcodecs)
endif()

if(CHANGEDET_BUILD_COMMAND)
  find_package(CLI11 REQUIRED)
  find_package(tomlplusplus REQUIRED)
  changedet_find_library(lzf lzf.h lzf liblzf)
  list(APPEND needed changedet_dep::lzf)
  if(CHANGEDET_WITH_OPENCV)
    find_package(JPEG REQUIRED)  # libjpeg-turbo's, which can give BGR.
  endif()
  changedet_find_library(laszip laszip/laszip_api.h laszip)  # Optional: it reads LAZ.
endif()

changedet_list_missing(missing ${needed})
if(missing)
  message(FATAL_ERROR "changedet needs ${missing}; see ${CMAKE_CURRENT_LIST_DIR}/packages.txt")
endif()
