changedet_add_part(model SOURCES lidar_model.cpp LINK changedet_kernels)

# built_in.cdmodel becomes an array in the library. After a change to the features, remake it with
# src/training/scripts/refit-lidar.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS built_in.cdmodel)
file(READ built_in.cdmodel hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
file(CONFIGURE OUTPUT generated/built_in_model.inc CONTENT "${bytes}\n")
target_include_directories(changedet_model PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

if(CHANGEDET_BUILD_COMMAND)
  changedet_add_part(training SOURCES lidar_training.cpp training_set.cpp
                     LINK changedet_model changedet_dep::svm)
endif()
