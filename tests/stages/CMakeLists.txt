changedet_add_test(stages
  SOURCES agreement_test.cpp carried_test.cpp cloud_test.cpp contacts_test.cpp counts_test.cpp
          coverage_test.cpp cues_test.cpp cut_test.cpp drive_counts_test.cpp icp_test.cpp
          incremental_test.cpp initial_scans_test.cpp local_map_test.cpp localizer_test.cpp
          mirror_test.cpp rays_test.cpp search_test.cpp sensors_test.cpp sheet_test.cpp
          surfels_test.cpp tracker_test.cpp watch_test.cpp
  LINK changedet_sim)
set_target_properties(test_stages PROPERTIES UNITY_BUILD ON)
