changedet_add_test(stages
  SOURCES carried_test.cpp cloud_test.cpp counts_test.cpp coverage_test.cpp cut_test.cpp icp_test.cpp local_map_test.cpp
          initial_scans_test.cpp rays_test.cpp search_test.cpp sensors_test.cpp surfels_test.cpp
          tracker_test.cpp watch_test.cpp
  LINK changedet_sim)
set_target_properties(test_stages PROPERTIES UNITY_BUILD ON)
