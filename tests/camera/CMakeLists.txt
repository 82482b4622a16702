if(CHANGEDET_WITH_OPENCV)
  changedet_add_test(camera
    SOURCES cells_test.cpp changes_test.cpp places_test.cpp
    LINK changedet_camera changedet_sim)
  changedet_add_test(camera_files SOURCES files_test.cpp LINK changedet changedet_files changedet_sim)
  add_dependencies(test_camera_files changedet_command)
  target_compile_definitions(test_camera_files PRIVATE
    CHANGEDET_COMMAND="$<TARGET_FILE:changedet_command>")
endif()
