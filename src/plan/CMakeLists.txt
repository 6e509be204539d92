file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(basalt-plan STATIC ${sources})
target_link_libraries(basalt-plan PUBLIC ggml::base)
