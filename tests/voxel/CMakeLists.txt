changedet_add_test(voxel SOURCES features_test.cpp principal_axes_test.cpp voxel_grid_test.cpp)
