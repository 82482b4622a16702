changedet_add_part(kernels SOURCES kernels.cpp loops.cpp min_cut.cpp LINK hwy::hwy)
target_compile_definitions(changedet_kernels PUBLIC CHANGEDET_DISPATCHES_LOOPS)
# Highway compiles these files once for each instruction set, by including them from themselves.
set_source_files_properties(kernels.cpp loops.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Without fused multiply-adds every target rounds alike. Traps and jump threading would turn
# selects into branches, which are not vectorised.
set_source_files_properties(loops.cpp PROPERTIES
  COMPILE_OPTIONS "-ffp-contract=off;-fno-trapping-math;$<$<CXX_COMPILER_ID:GNU>:-fno-thread-jumps>")
changedet_add_part(workers SOURCES workers.cpp LINK TBB::tbb)
