changedet_add_test(model SOURCES model_test.cpp LINK changedet_training)
