changedet_add_part(words
  SOURCES bit_kernels.cpp orb.cpp stored_vocabulary.cpp words_model.cpp words_query.cpp
  LINK changedet_signatures changedet_store changedet_workers changedet_dep::svm hwy::hwy
       opencv_core opencv_features2d)
# Highway compiles this file once for each instruction set, by including it from itself.
set_source_files_properties(bit_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
