changedet_add_test(camera
  SOURCES alignment_test.cpp cells_test.cpp changes_test.cpp learned_test.cpp places_test.cpp
          still_test.cpp tracker_test.cpp
  LINK changedet_camera changedet_sim)
set(programs camera)
if(CHANGEDET_WITH_OPENCV)  # These give images to the command.
  changedet_add_test(camera_files SOURCES files_test.cpp LINK changedet changedet_output changedet_sim)
  add_dependencies(test_camera_files changedet_command)
  target_compile_definitions(test_camera_files PRIVATE
    CHANGEDET_COMMAND="$<TARGET_FILE:changedet_command>"
    CHANGEDET_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  list(APPEND programs camera_files)
endif()

# The cases that are tagged [.backbone]. Without the file, CTest lists them as skipped.
set(CHANGEDET_TEST_BACKBONE ${PROJECT_SOURCE_DIR}/build-ci/dinov2-small/model.safetensors
    CACHE FILEPATH "model.safetensors of facebook/dinov2-small, which .ci/setup downloads")
foreach(name ${programs})
  add_test(NAME ${name}_backbone COMMAND sh -c [[test -f "$CHANGEDET_BACKBONE" || exit 77 && "$@"]]
           sh $<TARGET_FILE:test_${name}> [backbone])
  set_tests_properties(${name}_backbone PROPERTIES SKIP_RETURN_CODE 77 LABELS unsanitized
    ENVIRONMENT CHANGEDET_BACKBONE=${CHANGEDET_TEST_BACKBONE})
endforeach()
