# What the header modules need. The installed package reads this file too, and there a missing
# dependency must not stop a project that only links the library: so nothing here is REQUIRED.

# Makes changedet_dep::NAME, for a library that ships no CMake package.
function(changedet_find_library name header library)
  find_path(CHANGEDET_${name}_INCLUDE ${header} PATH_SUFFIXES ${ARGN})
  find_library(CHANGEDET_${name}_LIBRARY ${library})
  if(CHANGEDET_${name}_INCLUDE AND CHANGEDET_${name}_LIBRARY AND NOT TARGET changedet_dep::${name})
    add_library(changedet_dep::${name} UNKNOWN IMPORTED)
    set_target_properties(changedet_dep::${name} PROPERTIES
      IMPORTED_LOCATION ${CHANGEDET_${name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${CHANGEDET_${name}_INCLUDE})
  endif()
endfunction()

function(changedet_list_missing result)
  set(missing "")
  foreach(target ${ARGN})
    if(NOT TARGET ${target})
      list(APPEND missing ${target})
    endif()
  endforeach()
  set(${result} "${missing}" PARENT_SCOPE)
endfunction()

# No version is asked of Eigen or nanoflann: their packages reject or misstate usable ones.
find_package(Eigen3 QUIET NO_MODULE)
find_package(nanoflann QUIET)
find_package(tsl-robin-map QUIET)
changedet_find_library(svm svm.h svm libsvm)
set(changedet_module_dependencies
    Eigen3::Eigen nanoflann::nanoflann tsl::robin_map changedet_dep::svm)

if(changedet_uses_boost)
  find_package(Boost 1.74 QUIET CONFIG)
  list(APPEND changedet_module_dependencies Boost::headers)
else()
  changedet_find_library(maxflow maxflow.h maxflow maxflow-3.0)
  list(APPEND changedet_module_dependencies changedet_dep::maxflow)
endif()
