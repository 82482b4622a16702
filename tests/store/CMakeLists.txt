changedet_add_test(store SOURCES file_test.cpp survival_test.cpp LINK changedet_store)
