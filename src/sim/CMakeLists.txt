changedet_add_part(sim
  SOURCES camera.cpp circuit.cpp drive.cpp forest.cpp ground.cpp indoor.cpp lidar.cpp log_writer.cpp
          noise.cpp placement.cpp props.cpp scenario.cpp scene.cpp solid.cpp street.cpp
          structures.cpp tracer.cpp
  LINK changedet_files)
set_target_properties(changedet_sim PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
