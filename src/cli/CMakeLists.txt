add_executable(basalt main.cpp exec.cpp stats.cpp)
target_link_libraries(basalt PRIVATE basalt-rpc CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

add_library(basalt-preload MODULE preload.cpp)
target_link_libraries(basalt-preload PRIVATE ${CMAKE_DL_LIBS})
target_link_options(basalt-preload PRIVATE LINKER:--as-needed)
set_target_properties(basalt-preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/basalt-preload)
add_dependencies(basalt basalt-preload basalt-sim ggml-hexagon)
