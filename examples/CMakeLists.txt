# Each example runs on the sample logs and checks its result. The Python ones run in tests/python.
function(changedet_add_example name source sensor)
  add_executable(example_${name} ${source})
  changedet_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE ${ARGN})
  add_test(NAME example_${name} COMMAND example_${name} ${PROJECT_BINARY_DIR}/samples/${sensor})
  set_tests_properties(example_${name} PROPERTIES FIXTURES_REQUIRED samples)
endfunction()

add_test(NAME samples COMMAND changedet_command demo -o ${PROJECT_BINARY_DIR}/samples)
set_tests_properties(samples PROPERTIES FIXTURES_SETUP samples)

changedet_add_example(lidar lidar.cpp lidar changedet::changedet)
changedet_add_example(supervisor supervisor.cpp lidar changedet::changedet)
changedet_add_example(own_points own_points.cpp lidar changedet::modules)
changedet_add_example(own_detector own_detector.cpp lidar changedet::modules)
changedet_add_example(own_localizer own_localizer.cpp lidar changedet::modules)
changedet_add_example(c lidar.c lidar changedet::changedet)
# Under a sanitizer the library needs its C++ runtime, which only the C++ driver links.
set_target_properties(example_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
if(CHANGEDET_WITH_OPENCV)
  changedet_add_example(camera camera.cpp camera changedet::changedet opencv_imgcodecs)
endif()
