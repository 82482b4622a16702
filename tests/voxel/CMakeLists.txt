changedet_add_test(voxel SOURCES alignment_test.cpp features_test.cpp ground_test.cpp
                                 visibility_test.cpp voxel_grid_test.cpp)
