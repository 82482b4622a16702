changedet_add_part(signatures SOURCES recognition/signatures.cpp LINK hwy::hwy)
changedet_add_part(vector_kernels SOURCES models/vector_kernels.cpp LINK hwy::hwy)
add_subdirectory(learned)

changedet_add_part(camera
  SOURCES builder.cpp detector.cpp edits.cpp photo.cpp
          cells/cells_model.cpp cells/thumbnail_jpeg.cpp
          changes/detections.cpp changes/evidence.cpp changes/hidden_view.cpp changes/tracker.cpp
          places/neighbours.cpp places/place_cache.cpp places/place_index.cpp places/unsteady_pixels.cpp
          recognition/locator.cpp recognition/search.cpp
  LINK changedet_kernels changedet_learned changedet_output changedet_signatures changedet_store
       changedet_vector_kernels changedet_workers changedet_dep::turbojpeg)
# Highway compiles these files once for each instruction set, by including each from itself.
set_source_files_properties(recognition/signatures.cpp models/vector_kernels.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The built-in weights, as a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cells/cells_weights.txt)
file(READ cells/cells_weights.txt weights)
file(CONFIGURE OUTPUT cells_weights.inc CONTENT "R\"(@weights@)\"\n" @ONLY)
target_include_directories(changedet_camera PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(CHANGEDET_WITH_OPENCV)
  add_subdirectory(words)
  target_link_libraries(changedet_camera PUBLIC changedet_words)
  if(CHANGEDET_BUILD_COMMAND)
    add_subdirectory(training)
  endif()
endif()
