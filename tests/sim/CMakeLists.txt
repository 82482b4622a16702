changedet_add_test(sim SOURCES drive_test.cpp scenario_test.cpp sensors_test.cpp sites_test.cpp
                   LINK changedet_sim changedet_io)
set_target_properties(test_sim PROPERTIES UNITY_BUILD ON)
target_compile_options(test_sim PRIVATE -O0)
