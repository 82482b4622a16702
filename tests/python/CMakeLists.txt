find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import mcap, numpy, PIL, pytest, rosbags"
                  RESULT_VARIABLE lacks_modules ERROR_QUIET)
endif()

# build/python holds the package as a wheel would, but in links, so that an edit needs no build.
set(package ${PROJECT_BINARY_DIR}/python/changedet)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/capi/python/changedet/*)
foreach(entry ${entries})
  cmake_path(GET entry FILENAME name)
  if(NOT name STREQUAL __pycache__)
    file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
  endif()
endforeach()
file(CREATE_LINK ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libchangedet.so ${package}/libchangedet.so SYMBOLIC)

if(Python3_FOUND AND NOT lacks_modules AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME python COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider
                               ${CMAKE_CURRENT_SOURCE_DIR})
else()
  add_test(NAME python COMMAND sh -c "echo needs the packages of tests/python/requirements.txt, which ./dev test installs; exit 77")
endif()
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python CHANGEDET_BUILD=${PROJECT_BINARY_DIR}
                CHANGEDET_TEST_DATA=${CHANGEDET_TEST_DATA})
set_tests_properties(python PROPERTIES
  LABELS unsanitized FIXTURES_REQUIRED samples SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
