# The header modules need no OpenCV.
changedet_add_test(words SOURCES examples_test.cpp images_test.cpp LINK changedet_dep::svm)
if(CHANGEDET_WITH_OPENCV)
  changedet_add_test(words_model SOURCES model_test.cpp LINK changedet_words changedet_sim)
endif()
