changedet_add_part(workers SOURCES workers.cpp LINK TBB::tbb)
add_subdirectory(lidar)
add_subdirectory(camera)

target_sources(changedet PRIVATE version.cpp)
set_source_files_properties(version.cpp TARGET_DIRECTORY changedet
  PROPERTIES COMPILE_DEFINITIONS CHANGEDET_VERSION="${PROJECT_VERSION}")
