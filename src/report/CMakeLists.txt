# The page's sources become one string in the library.
function(changedet_embed_page output)
  foreach(name report.css drawing.js entries.js site_view.js space_view.js close_up.js report.js
               report.html)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/page/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    string(MAKE_C_IDENTIFIER ${name} variable)
    file(READ ${source} ${variable})
  endforeach()
  string(CONFIGURE "${report_html}" page @ONLY)
  file(CONFIGURE OUTPUT ${output} CONTENT "R\"page(@page@)page\"\n" @ONLY)
endfunction()
changedet_embed_page(generated/report_page.inc)

changedet_add_part(report
  SOURCES documents.cpp exports.cpp json_files.cpp photos/camera_view.cpp photos/change_photos.cpp
          photos/shared_camera.cpp point_spool.cpp prism.cpp result_writer.cpp
          summary.cpp views/close_ups.cpp views/preview.cpp views/site_cloud.cpp
          views/top_view.cpp
  LINK changedet_output nlohmann_json::nlohmann_json)
target_include_directories(changedet_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
set_target_properties(changedet_report PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

target_sources(changedet PRIVATE recorder.cpp)
target_link_libraries(changedet PRIVATE changedet_report)
