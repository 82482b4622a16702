changedet_add_part(sim
  SOURCES drive.cpp log_writer.cpp placement.cpp scenario.cpp series.cpp
          sensors/camera.cpp sensors/lidar.cpp sensors/tracer.cpp
          sites/circuit.cpp sites/forest.cpp sites/indoor.cpp sites/props.cpp sites/street.cpp
          sites/structures.cpp
          world/ground.cpp world/noise.cpp world/scene.cpp world/solid.cpp
  LINK changedet_output)
set_target_properties(changedet_sim PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
