changedet_add_test(lidar
  SOURCES detection_test.cpp extension_test.cpp format_test.cpp invariance_test.cpp
          mapping_test.cpp real_logs_test.cpp stages_test.cpp
  LINK changedet changedet_io changedet_lidar changedet_sim)
changedet_add_data_test(lidar)
