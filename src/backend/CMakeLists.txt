file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/plugin.cpp$")
add_library(basalt-backend STATIC ${sources})
target_link_libraries(basalt-backend PUBLIC basalt-plan basalt-rpc)
add_dependencies(basalt-backend basalt-htp)

add_library(ggml-hexagon SHARED plugin.cpp)
target_compile_definitions(ggml-hexagon PRIVATE GGML_BACKEND_DL GGML_BACKEND_SHARED GGML_BACKEND_BUILD)
target_link_libraries(ggml-hexagon PRIVATE basalt-backend)
# ggml unloads plugins at exit, when buffers and the driver's callback may still point into this one.
target_link_options(ggml-hexagon PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)

configure_file(basalt.h ${PROJECT_BINARY_DIR}/include/basalt.h COPYONLY)
