changedet_add_test(facade LINK changedet changedet_sim
  SOURCES arguments_test.cpp earlier_changes_test.cpp fixture_test.cpp format2_test.cpp
          living_map_test.cpp options_test.cpp patrols_test.cpp routine_test.cpp
          ${PROJECT_SOURCE_DIR}/src/facade/earlier_changes.cpp)
target_compile_definitions(test_facade PRIVATE
  CHANGEDET_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

add_test(NAME facade_month COMMAND test_facade [month])
set_tests_properties(facade_month PROPERTIES LABELS unsanitized)
