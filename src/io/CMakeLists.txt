changedet_add_part(io
  SOURCES file.cpp folder.cpp frames.cpp layouts.cpp log.cpp named_table.cpp text.cpp
          tiles.cpp units.cpp
          check/agreement.cpp check/coordinates.cpp check/reading.cpp check/alternatives.cpp
          check/sampled_log.cpp
          clouds/bin.cpp clouds/cloud.cpp clouds/crs.cpp clouds/las.cpp clouds/pcd.cpp
          clouds/ply.cpp clouds/points.cpp clouds/table.cpp clouds/xyz.cpp
          images/image.cpp
          poses/calibration.cpp poses/pose_columns.cpp poses/poses.cpp poses/slam_poses.cpp
  LINK changedet_dep::lzf)
if(CHANGEDET_WITH_OPENCV)
  target_sources(changedet_io PRIVATE images/codecs.cpp images/exif.cpp images/jpeg.cpp)
  target_link_libraries(changedet_io PRIVATE opencv_core JPEG::JPEG)
  if(changedet_codecs_file)
    target_compile_definitions(changedet_io PRIVATE
      CHANGEDET_CODECS_SONAME="$<TARGET_SONAME_FILE_NAME:opencv_imgcodecs>")
    target_link_libraries(changedet_io PRIVATE ${CMAKE_DL_LIBS})
  else()
    target_link_libraries(changedet_io PRIVATE opencv_imgcodecs)
  endif()
endif()
target_compile_definitions(changedet_io PRIVATE
  CHANGEDET_WITH_LASZIP=$<TARGET_EXISTS:changedet_dep::laszip>)
target_link_libraries(changedet_io PRIVATE $<TARGET_NAME_IF_EXISTS:changedet_dep::laszip>)
# Small files that all include <filesystem>: together they compile in half the time.
set_target_properties(changedet_io PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
