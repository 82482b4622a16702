# The install, which can be moved unless one of its folders is given as absolute, and the Debian package.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/changedet)

set_target_properties(changedet_modules PROPERTIES EXPORT_NAME modules)
install(TARGETS changedet EXPORT libraryTargets)
install(TARGETS changedet_modules EXPORT modulesTargets)
install(EXPORT libraryTargets NAMESPACE changedet:: DESTINATION ${package_dir})
install(EXPORT modulesTargets NAMESPACE changedet:: DESTINATION ${package_dir})
install(DIRECTORY include/changedet TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/changedet)

configure_file(cmake/changedetConfig.cmake.in package/changedetConfig.cmake @ONLY)
write_basic_package_version_file(package/changedetConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES cmake/module_dependencies.cmake ${PROJECT_BINARY_DIR}/package/changedetConfig.cmake
              ${PROJECT_BINARY_DIR}/package/changedetConfigVersion.cmake
        DESTINATION ${package_dir})

if(IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  set(pc_prefix ${CMAKE_INSTALL_PREFIX})
else()
  file(RELATIVE_PATH prefix_from_pc /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
  string(REGEX REPLACE "/$" "" pc_prefix "\${pcfiledir}/${prefix_from_pc}")
endif()
# An absolute folder replaces what it is appended to.
set(pc_includedir "")
set(pc_libdir "")
cmake_path(APPEND pc_includedir "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
cmake_path(APPEND pc_libdir "\${prefix}" ${CMAKE_INSTALL_LIBDIR})
configure_file(cmake/changedet.pc.in package/changedet.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/changedet.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(CHANGEDET_BUILD_COMMAND)
  file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set(library_path $ORIGIN/${lib_from_bin})
  if(IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
    set(library_path ${CMAKE_INSTALL_LIBDIR})
  endif()
  set_target_properties(changedet_command PROPERTIES INSTALL_RPATH ${library_path})
  install(TARGETS changedet_command)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The changedet authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  if(changedet_codecs_file) # No binary links it, so dpkg-shlibdeps cannot see it.
    execute_process(COMMAND dpkg-query --search ${changedet_codecs_file}
                    OUTPUT_VARIABLE codecs_owner ERROR_QUIET)
    string(REGEX REPLACE ":.*" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${codecs_owner}")
  endif()
  include(CPack)
endif()
