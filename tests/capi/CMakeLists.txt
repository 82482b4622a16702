changedet_add_test(capi SOURCES capi_test.cpp patrols_test.cpp struct_size_test.cpp unsized_scan.c
                   LINK changedet changedet_sim)
changedet_add_test(capi_threads SOURCES threads_test.cpp LINK changedet changedet_sim Threads::Threads)
add_test(NAME capi_symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.sh
                                   $<TARGET_FILE:changedet> ${PROJECT_SOURCE_DIR}/capi)
