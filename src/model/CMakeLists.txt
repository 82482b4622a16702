changedet_add_part(model SOURCES lidar_model.cpp LINK changedet_kernels)

if(CHANGEDET_BUILD_COMMAND)
  changedet_add_part(training SOURCES lidar_training.cpp training_set.cpp
                     LINK changedet_model changedet_dep::svm)
endif()
