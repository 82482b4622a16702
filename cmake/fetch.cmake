# With CHANGEDET_FETCH_MISSING, stands in for the two dependencies that older systems lack.
# FETCHCONTENT_SOURCE_DIR_HIGHWAY and FETCHCONTENT_SOURCE_DIR_TOMLPLUSPLUS name sources already at hand.

# Sets NAME_SOURCE_DIR, and adds nothing to the build.
function(changedet_download name least url sha256)
  if(NOT CHANGEDET_FETCH_MISSING)
    message(FATAL_ERROR "changedet needs ${name} ${least} or later. Install it, or let CMake "
                        "download it with -DCHANGEDET_FETCH_MISSING=ON")
  endif()
  if(POLICY CMP0135)
    cmake_policy(SET CMP0135 NEW)
  endif()
  include(FetchContent)
  FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR only-download)
  FetchContent_MakeAvailable(${name})
  message(STATUS "changedet: ${name} from ${${name}_SOURCE_DIR}")
  set(${name}_SOURCE_DIR ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# Static, so that an install has nothing more to carry.
function(changedet_fetch_highway least)
  changedet_download(highway ${least} https://github.com/google/highway/archive/refs/tags/1.2.0.tar.gz
                     7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343)
  foreach(part CONTRIB EXAMPLES INSTALL TESTS)
    set(HWY_ENABLE_${part} OFF CACHE BOOL "")
  endforeach()
  set(HWY_FORCE_STATIC_LIBS ON CACHE BOOL "")
  set(CMAKE_UNITY_BUILD OFF)
  add_subdirectory(${highway_SOURCE_DIR} ${PROJECT_BINARY_DIR}/highway EXCLUDE_FROM_ALL)
  set_target_properties(hwy PROPERTIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES ${highway_SOURCE_DIR})
  if(NOT TARGET hwy::hwy)
    add_library(hwy::hwy ALIAS hwy)
  endif()
endfunction()

function(changedet_fetch_tomlplusplus least)
  changedet_download(tomlplusplus ${least}
                     https://github.com/marzer/tomlplusplus/archive/refs/tags/v3.4.0.tar.gz
                     8517f65938a4faae9ccf8ebb36631a38c1cadfb5efa85d9a72e15b9e97d25155)
  add_library(tomlplusplus::tomlplusplus INTERFACE IMPORTED)
  target_include_directories(tomlplusplus::tomlplusplus INTERFACE ${tomlplusplus_SOURCE_DIR}/include)
endfunction()
