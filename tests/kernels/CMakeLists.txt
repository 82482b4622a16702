changedet_add_test(kernels SOURCES kernels_test.cpp LINK changedet_kernels changedet_dep::svm)
