changedet_add_part(io
  SOURCES bin.cpp calibration.cpp cloud.cpp fields.cpp file.cpp folder.cpp frames.cpp image.cpp
          log.cpp pcd.cpp ply.cpp pose_columns.cpp poses.cpp text.cpp
  LINK changedet_dep::lzf)
if(CHANGEDET_WITH_OPENCV)
  target_link_libraries(changedet_io PRIVATE opencv_imgcodecs changedet_dep::turbojpeg)
endif()
# Small files that all include <filesystem>: together they compile in half the time.
set_target_properties(changedet_io PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
