# See ./run, which makes the build that these need.
if(NOT CHANGEDET_BUILD_FUZZERS)
  return()
endif()

function(changedet_add_fuzzer name)
  add_executable(fuzz_${name} ${name}_fuzz.cpp)
  changedet_configure(fuzz_${name})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz_${name} PRIVATE -fsanitize=fuzzer ${ARGN})
endfunction()

changedet_add_fuzzer(clouds changedet_io)
changedet_add_fuzzer(text changedet_io nlohmann_json::nlohmann_json)
target_sources(fuzz_text PRIVATE ${PROJECT_SOURCE_DIR}/src/training/scoring/case_files.cpp)
changedet_add_fuzzer(blobs changedet_camera changedet_lidar changedet_store)
