changedet_add_test(report
  SOURCES exports_test.cpp folder_draft_test.cpp page_test.cpp patrol_files_test.cpp
          photos_test.cpp result_writer_test.cpp
  LINK changedet changedet_report changedet_io)
set_target_properties(test_report PROPERTIES UNITY_BUILD ON)
target_compile_options(test_report PRIVATE -O0)

# The cases tagged [.browser]. Without Chromium, CTest lists them as skipped.
add_test(NAME report_page COMMAND sh -c [[command -v chromium || exit 77 && "$@"]]
         sh ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:test_report> [browser]
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(report_page PROPERTIES SKIP_RETURN_CODE 77 LABELS unsanitized)
