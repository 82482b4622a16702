changedet_add_part(model SOURCES lidar_model.cpp LINK changedet_kernels)
