changedet_add_test(changes SOURCES outline_test.cpp)
