changedet_add_part(lidar
  SOURCES
    arrivals.cpp body_mask.cpp builder.cpp contents.cpp detector.cpp departures.cpp format.cpp labels.cpp
    landmarks.cpp ledger.cpp local_map.cpp localiser.cpp map_planes.cpp merge.cpp movers.cpp
    open_tiles.cpp replacements.cpp scan_describer.cpp segmentation.cpp sweep.cpp thesis_methods.cpp views.cpp
  LINK changedet_kernels changedet_model changedet_workers)
