changedet_add_test(facade SOURCES arguments_test.cpp living_map_test.cpp options_test.cpp
                   LINK changedet changedet_sim)
