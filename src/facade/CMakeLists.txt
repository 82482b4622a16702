target_sources(changedet PRIVATE
  arguments.cpp detector.cpp earlier_changes.cpp history.cpp map.cpp mapper.cpp options.cpp
  routine_format.cpp version.cpp)
target_link_libraries(changedet PRIVATE
  changedet_camera changedet_lidar changedet_store changedet_workers)
set_source_files_properties(version.cpp TARGET_DIRECTORY changedet
  PROPERTIES COMPILE_DEFINITIONS CHANGEDET_VERSION="${PROJECT_VERSION}")
