changedet_add_test(io
  SOURCES cloud_test.cpp formats_test.cpp image_test.cpp layout_test.cpp log_test.cpp
          reading_test.cpp text_test.cpp
  LINK changedet_io changedet_output)
target_compile_definitions(test_io PRIVATE
  CHANGEDET_WITH_LASZIP=$<TARGET_EXISTS:changedet_dep::laszip>)
target_link_libraries(test_io PRIVATE $<TARGET_NAME_IF_EXISTS:changedet_dep::laszip>)
if(CHANGEDET_WITH_OPENCV)
  target_link_libraries(test_io PRIVATE opencv_imgcodecs)
endif()
changedet_add_data_test(io)
set_target_properties(test_io PROPERTIES UNITY_BUILD ON)
target_compile_options(test_io PRIVATE -O0)
