changedet_add_test(core SOURCES core_test.cpp)
