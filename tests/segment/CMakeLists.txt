changedet_add_test(segment SOURCES graph_cut_test.cpp segmenter_test.cpp colouring_test.cpp)

# Where Boost is at hand, the default build tests its solver too.
find_package(Boost QUIET)
if(Boost_FOUND)
  target_link_libraries(test_segment PRIVATE Boost::headers)
  target_compile_definitions(test_segment PRIVATE CHANGEDET_TEST_BOOST)
endif()
