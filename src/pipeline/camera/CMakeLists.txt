if(CHANGEDET_WITH_OPENCV)
  add_subdirectory(words)
endif()
