changedet_add_part(workers SOURCES workers.cpp LINK TBB::tbb)
add_subdirectory(lidar)
add_subdirectory(camera)

target_sources(changedet PRIVATE
  arguments.cpp detector.cpp map.cpp mapper.cpp options.cpp version.cpp)
target_link_libraries(changedet PRIVATE changedet_store changedet_workers)
foreach(half lidar camera)
  if(TARGET changedet_${half})
    target_link_libraries(changedet PRIVATE changedet_${half})
  else()
    target_sources(changedet PRIVATE without_${half}.cpp)
  endif()
endforeach()
set_source_files_properties(version.cpp TARGET_DIRECTORY changedet
  PROPERTIES COMPILE_DEFINITIONS CHANGEDET_VERSION="${PROJECT_VERSION}")
