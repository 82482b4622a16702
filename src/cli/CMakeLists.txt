add_executable(changedet_command
  command.cpp
  config.cpp
  demo.cpp
  detect.cpp
  drive.cpp
  edit.cpp
  eval.cpp
  info.cpp
  main.cpp
  map.cpp
  novelty.cpp
  output.cpp
  progress.cpp
  simulate.cpp
  terminal.cpp
  train.cpp
  train_proposals.cpp
  tune.cpp
)
changedet_configure(changedet_command)
set_target_properties(changedet_command PROPERTIES OUTPUT_NAME changedet)
target_link_libraries(changedet_command PRIVATE
  changedet
  changedet_io
  changedet_learning
  changedet_scoring
  changedet_sim
  changedet_training
  changedet_dep::svm
  CLI11::CLI11
  nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus
)
if(CHANGEDET_WITH_OPENCV)
  target_sources(changedet_command PRIVATE train_cells.cpp)
  target_link_libraries(changedet_command PRIVATE changedet_camera_training)
endif()

# These run once, and optimising their libraries' templates would triple the time to compile them.
set_source_files_properties(command.cpp config.cpp info.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
