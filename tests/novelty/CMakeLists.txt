changedet_add_test(novelty SOURCES novelty_test.cpp)
