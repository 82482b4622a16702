# Only the command links it.
changedet_add_part(camera_training
  SOURCES cells_training.cpp confidence_training.cpp encoder_fitting.cpp general_fitting.cpp
          learned_training.cpp
  LINK changedet_camera opencv_core)
set_target_properties(changedet_camera_training PROPERTIES UNITY_BUILD ON)
