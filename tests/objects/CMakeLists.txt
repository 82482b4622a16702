changedet_add_test(objects SOURCES tracker_test.cpp)
