changedet_add_test(cli SOURCES demo_test.cpp drive_test.cpp results_test.cpp usage_test.cpp
                   LINK changedet changedet_sim nlohmann_json::nlohmann_json)
add_dependencies(test_cli changedet_command)
set_target_properties(test_cli PROPERTIES UNITY_BUILD ON)
target_compile_options(test_cli PRIVATE -O0)
target_compile_definitions(test_cli PRIVATE
  CHANGEDET_COMMAND="$<TARGET_FILE:changedet_command>"
  CHANGEDET_COMMAND_PAGE="${PROJECT_SOURCE_DIR}/docs/command.md")
