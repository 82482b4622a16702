changedet_add_test(core SOURCES core_test.cpp eigen_test.cpp logistic_regression_test.cpp point_view_test.cpp)
