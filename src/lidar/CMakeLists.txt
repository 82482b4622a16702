changedet_add_part(lidar
  SOURCES builder.cpp contents.cpp detector.cpp edited_map.cpp format.cpp merge.cpp migration.cpp
          patches.cpp stored_map.cpp view_format.cpp
  LINK changedet_kernels changedet_model changedet_workers)
# Most of these instantiate the whole header pipeline, which is then compiled once.
set_target_properties(changedet_lidar PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
