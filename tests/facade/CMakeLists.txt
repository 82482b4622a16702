changedet_add_test(facade LINK changedet changedet_sim
  SOURCES arguments_test.cpp fixture_test.cpp living_map_test.cpp options_test.cpp)
target_compile_definitions(test_facade PRIVATE
  CHANGEDET_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
