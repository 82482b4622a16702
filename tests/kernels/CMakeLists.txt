changedet_add_test(kernels SOURCES kernels_test.cpp loops_test.cpp
  LINK changedet_kernels changedet_sim changedet_dep::svm)
