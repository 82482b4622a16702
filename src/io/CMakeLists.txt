changedet_add_part(io
  SOURCES calibration.cpp cloud.cpp file.cpp folder.cpp frames.cpp image.cpp layouts.cpp log.cpp
          pose_columns.cpp poses.cpp slam_poses.cpp text.cpp
          check/agreement.cpp check/coordinates.cpp check/reading.cpp check/rivals.cpp
          check/sampled_log.cpp
          clouds/bin.cpp clouds/las.cpp clouds/pcd.cpp clouds/ply.cpp clouds/points.cpp
          clouds/table.cpp clouds/xyz.cpp
  LINK changedet_dep::lzf)
if(CHANGEDET_WITH_OPENCV)
  target_sources(changedet_io PRIVATE jpeg.cpp)
  target_link_libraries(changedet_io PRIVATE opencv_imgcodecs JPEG::JPEG)
endif()
target_compile_definitions(changedet_io PRIVATE
  CHANGEDET_WITH_LASZIP=$<TARGET_EXISTS:changedet_dep::laszip>)
target_link_libraries(changedet_io PRIVATE $<TARGET_NAME_IF_EXISTS:changedet_dep::laszip>)
# Small files that all include <filesystem>: together they compile in half the time.
set_target_properties(changedet_io PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
