changedet_add_test(lidar
  SOURCES detection_test.cpp extension_test.cpp format_test.cpp invariance_test.cpp
          mapping_test.cpp real_logs_test.cpp stages_test.cpp
  LINK changedet changedet_io changedet_lidar changedet_sim)
changedet_add_data_test(lidar)

changedet_add_test(lidar_drives
  SOURCES context_test.cpp drives_test.cpp people_test.cpp poses_test.cpp rivals_test.cpp sensors_test.cpp
  LINK changedet changedet_sim)
set_target_properties(test_lidar_drives PROPERTIES UNITY_BUILD ON)
target_compile_definitions(test_lidar_drives PRIVATE
  CHANGEDET_FIXTURES="${PROJECT_SOURCE_DIR}/tests/facade/fixtures")
add_test(NAME lidar_long_drives COMMAND test_lidar_drives [long])
add_test(NAME lidar_people COMMAND test_lidar_drives [people])
set_tests_properties(lidar_long_drives lidar_people PROPERTIES LABELS unsanitized)

changedet_add_test(lidar_clouds SOURCES clouds_test.cpp LINK changedet changedet_sim)
