if(CHANGEDET_WITH_OPENCV)
  changedet_add_test(camera
    SOURCES cells_test.cpp changes_test.cpp places_test.cpp
    LINK changedet_camera changedet_sim)
endif()
