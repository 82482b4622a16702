if(NOT CHANGEDET_BUILD_BENCHMARKS)
  return()
endif()
find_package(benchmark REQUIRED)
find_package(octomap REQUIRED)

# changedet_add_benchmark(NAME SOURCES ... LINK ...) makes the program bench_NAME. Add
# benchmark::benchmark_main to LINK unless it has a main of its own.
function(changedet_add_benchmark name)
  cmake_parse_arguments(BENCH "" "" "SOURCES;LINK" ${ARGN})
  add_executable(bench_${name} ${BENCH_SOURCES})
  changedet_configure(bench_${name})
  target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(bench_${name} PRIVATE changedet_modules ${BENCH_LINK} benchmark::benchmark)
endfunction()

changedet_add_benchmark(lidar SOURCES lidar_bench.cpp LINK changedet changedet_io octomap)
changedet_add_benchmark(scenes SOURCES scenes_bench.cpp
                        LINK changedet changedet_io nlohmann_json::nlohmann_json)
changedet_add_benchmark(kernels SOURCES kernels_bench.cpp
                        LINK changedet_kernels changedet_sim benchmark::benchmark_main)
changedet_add_benchmark(scale SOURCES scale_bench.cpp LINK changedet changedet_sim)
changedet_add_benchmark(store SOURCES store_bench.cpp LINK changedet_store benchmark::benchmark_main)
changedet_add_benchmark(bindings SOURCES bindings_bench.cpp
                        LINK changedet changedet_sim benchmark::benchmark_main)
changedet_add_benchmark(backbone SOURCES backbone_bench.cpp LINK changedet_learned)
changedet_add_benchmark(camera_traffic SOURCES camera_traffic_bench.cpp LINK changedet_camera)
if(CHANGEDET_WITH_OPENCV)
  changedet_add_benchmark(camera SOURCES camera_bench.cpp
                          LINK changedet opencv_features2d opencv_imgcodecs)
  changedet_add_benchmark(words SOURCES words_bench.cpp
                          LINK changedet_words opencv_imgcodecs opencv_saliency)
endif()
changedet_add_benchmark(reach SOURCES reach_bench.cpp LINK changedet changedet_sim)
changedet_add_benchmark(search SOURCES search_bench.cpp LINK changedet changedet_sim)
changedet_add_benchmark(watch SOURCES watch_bench.cpp LINK changedet changedet_sim)
changedet_add_benchmark(accept SOURCES accept_bench.cpp LINK changedet changedet_sim)
