# Scores detection on labelled cases, and tunes options to them.
changedet_add_part(scoring
  SOURCES scoring/case.cpp scoring/case_files.cpp scoring/figures.cpp scoring/roc_plot.cpp
          scoring/roc_sweep.cpp scoring/tuning.cpp
  LINK changedet changedet_io changedet_output nlohmann_json::nlohmann_json)
set_target_properties(changedet_scoring PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# It runs once a case, and optimising the JSON library would triple the time to compile it.
set_source_files_properties(scoring/case_files.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

# Learns from scans: a model from labelled ones, and what is familiar from a drive's own.
changedet_add_part(learning
  SOURCES model_training.cpp online_novelty_detector.cpp scan_features.cpp
  LINK changedet changedet_io changedet_sim changedet_training)

# Learns from photos: the object proposals, and the weights of the camera models.
changedet_add_part(photo_learning SOURCES proposal_training.cpp LINK changedet_sim changedet_dep::svm)
if(CHANGEDET_WITH_OPENCV)
  target_sources(changedet_photo_learning PRIVATE camera_training.cpp)
  target_link_libraries(changedet_photo_learning PRIVATE changedet changedet_camera_training changedet_io)
endif()

# Refits the lidar's scorer; see scripts/refit-lidar. It is built only on request.
add_executable(changedet_fit_scorer EXCLUDE_FROM_ALL scorer/examples.cpp scorer/fitting.cpp scorer/main.cpp)
changedet_configure(changedet_fit_scorer)
target_link_libraries(changedet_fit_scorer PRIVATE changedet_lidar changedet_scoring changedet_store)
