changedet_add_test(eval SOURCES scores_test.cpp)
