changedet_add_test(io
  SOURCES cloud_test.cpp formats_test.cpp image_test.cpp log_test.cpp text_test.cpp
  LINK changedet_io changedet_files)
changedet_add_data_test(io)
set_target_properties(test_io PROPERTIES UNITY_BUILD ON)
target_compile_options(test_io PRIVATE -O0)
