# changedet::static. A plain archive would share its copies of Eigen's inline functions with the
# program, whose own may align memory differently. So the library is first linked into one object,
# in which every symbol that the shared library hides is made local.

# Appends what `target` links, directly or not, to `parts` if it is built here and else to `system`.
function(changedet_list_linked target)
  get_property(linked TARGET ${target} PROPERTY LINK_LIBRARIES)
  if(target STREQUAL "changedet_modules")
    set(linked ${changedet_module_dependencies})
  endif()
  foreach(library ${linked})
    if(NOT TARGET ${library} OR library IN_LIST parts OR library IN_LIST system)
      continue()
    endif()
    get_target_property(type ${library} TYPE)
    get_target_property(imported ${library} IMPORTED)
    if(imported AND NOT type STREQUAL "INTERFACE_LIBRARY")
      list(APPEND system ${library})
    elseif(type STREQUAL "STATIC_LIBRARY")
      list(APPEND parts ${library})
    endif()
    changedet_list_linked(${library})
  endforeach()
  set(parts ${parts} PARENT_SCOPE)
  set(system ${system} PARENT_SCOPE)
endfunction()

function(changedet_add_static)
  set(parts "")
  set(system "")
  changedet_list_linked(changedet)
  list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE archives)

  set(exports ${PROJECT_SOURCE_DIR}/capi/exports.map)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${exports})
  file(READ ${exports} script)
  string(REGEX MATCH "global:(.*)local:" script "${script}")
  string(REGEX MATCHALL "[^ \n;]+" public "${CMAKE_MATCH_1}")
  list(TRANSFORM public PREPEND --keep-global-symbol=)

  # objcopy can change neither GCC's unique symbols nor its link-time bytecode.
  foreach(target changedet ${parts})
    get_target_property(original ${target} ALIASED_TARGET)
    if(original)
      set(target ${original})
    endif()
    target_compile_options(${target} PRIVATE -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  endforeach()

  set(object ${PROJECT_BINARY_DIR}/changedet_static.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${object} $<TARGET_OBJECTS:changedet>
            --start-group ${archives} --end-group
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden --wildcard ${public} ${object}
    DEPENDS changedet ${parts} COMMAND_EXPAND_LISTS VERBATIM)
  add_library(changedet_static STATIC ${object})
  add_library(changedet::static ALIAS changedet_static)
  set_target_properties(changedet_static PROPERTIES LINKER_LANGUAGE CXX EXPORT_NAME static)
  target_compile_features(changedet_static INTERFACE cxx_std_17)
  target_include_directories(changedet_static INTERFACE
    $<TARGET_PROPERTY:changedet,INTERFACE_INCLUDE_DIRECTORIES>)

  # An install names the system's libraries, so that it holds no path.
  foreach(library ${system})
    get_target_property(file ${library} LOCATION)
    cmake_path(GET file STEM name)
    string(REGEX REPLACE "^lib" "" name ${name})
    target_link_libraries(changedet_static INTERFACE
      $<BUILD_INTERFACE:${file}> $<INSTALL_INTERFACE:${name}>)
  endforeach()
  target_link_libraries(changedet_static INTERFACE -pthread)
  install(TARGETS changedet_static EXPORT libraryTargets)
endfunction()

changedet_add_static()
