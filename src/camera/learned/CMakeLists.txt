changedet_add_part(learned
  SOURCES backbone.cpp layers.cpp learned_model.cpp linear.cpp safetensors.cpp
  LINK changedet_vector_kernels changedet_workers hwy::hwy)
target_link_libraries(changedet_learned PRIVATE nlohmann_json::nlohmann_json)
# Highway compiles these files once for each instruction set, by including each from itself.
set_source_files_properties(layers.cpp linear.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The built-in weights, as a list of characters: they are too long for a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS learned_weights.txt)
file(READ learned_weights.txt weights HEX)
string(REGEX REPLACE "(..)" "0x\\1," weights "${weights}")
file(CONFIGURE OUTPUT learned_weights.inc CONTENT "@weights@\n" @ONLY)
target_include_directories(changedet_learned PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
