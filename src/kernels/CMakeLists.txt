changedet_add_part(kernels SOURCES kernels.cpp min_cut.cpp LINK hwy::hwy)
# Highway compiles this file once for each instruction set, by including it from itself.
set_source_files_properties(kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
changedet_add_part(workers SOURCES workers.cpp LINK TBB::tbb)
