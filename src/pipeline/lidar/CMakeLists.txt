changedet_add_part(lidar
  SOURCES format.cpp scan_describer.cpp sweep.cpp
  LINK changedet_kernels changedet_model changedet_workers)
