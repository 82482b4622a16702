find_package(Catch2 REQUIRED)
set(CHANGEDET_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Third-party data; the tests that need it are skipped where it is absent")

# changedet_add_test(NAME SOURCES ... LINK ...) makes the program test_NAME and its CTest entry.
function(changedet_add_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LINK" ${ARGN})
  add_executable(test_${name} ${TEST_SOURCES})
  changedet_configure(test_${name})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(test_${name} PRIVATE CATCH_CONFIG_FAST_COMPILE
    CHANGEDET_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
  target_compile_options(test_${name} PRIVATE -O1)  # Halves the time to compile assertions.
  target_link_libraries(test_${name} PRIVATE changedet_modules Catch2::Catch2WithMain ${TEST_LINK})
  add_test(NAME ${name} COMMAND test_${name})
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "CHANGEDET_TEST_DATA=${CHANGEDET_TEST_DATA};CHANGEDET_EMULATOR=${emulator}")
endfunction()

# Runs the cases of test_NAME that are tagged [.data]. Without the data, CTest lists them as skipped.
function(changedet_add_data_test name)
  add_test(NAME ${name}_data COMMAND sh -c [[test -d "$CHANGEDET_TEST_DATA" || exit 77 && "$@"]]
           sh ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:test_${name}> [data])
  set_tests_properties(${name}_data PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT CHANGEDET_TEST_DATA=${CHANGEDET_TEST_DATA})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
