add_executable(changedet_command
  command.cpp config.cpp main.cpp output.cpp playback.cpp progress.cpp terminal.cpp
  commands/demo.cpp commands/detect.cpp commands/edit.cpp commands/eval.cpp commands/info.cpp
  commands/map.cpp commands/novelty.cpp commands/simulate.cpp commands/train.cpp
  commands/train_proposals.cpp commands/tune.cpp)
changedet_configure(changedet_command SEES cli io output sim training)
set_target_properties(changedet_command PROPERTIES OUTPUT_NAME changedet)
target_link_libraries(changedet_command PRIVATE
  changedet
  changedet_io
  changedet_learning
  changedet_output
  changedet_photo_learning
  changedet_scoring
  changedet_sim
  changedet_dep::svm
  CLI11::CLI11
  nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus
)
if(CHANGEDET_WITH_OPENCV)
  target_sources(changedet_command PRIVATE commands/train_cells.cpp)
endif()

# These run once, and optimising their libraries' templates would triple the time to compile them.
set_source_files_properties(command.cpp config.cpp commands/info.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
