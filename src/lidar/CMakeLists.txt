changedet_add_part(lidar
  SOURCES builder.cpp contents.cpp detector.cpp edited_map.cpp format.cpp merge.cpp migration.cpp
          old_formats.cpp patches.cpp stored_map.cpp tile_format.cpp view_format.cpp
  LINK changedet_kernels changedet_model changedet_workers)
# Most of these instantiate the whole header pipeline, which is then compiled once.
set_target_properties(changedet_lidar PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# In so large a unit, the compiler would stop inlining into their loops.
set_source_files_properties(tile_format.cpp view_format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
