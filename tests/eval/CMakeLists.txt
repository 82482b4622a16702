changedet_add_test(eval SOURCES commands_test.cpp scores_test.cpp
                   LINK changedet_sim nlohmann_json::nlohmann_json)
add_dependencies(test_eval changedet_command)
set_target_properties(test_eval PROPERTIES UNITY_BUILD ON)
target_compile_options(test_eval PRIVATE -O0)
target_compile_definitions(test_eval PRIVATE CHANGEDET_COMMAND="$<TARGET_FILE:changedet_command>")
