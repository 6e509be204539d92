add_executable(basalt-make-model make_model.cpp)
target_link_libraries(basalt-make-model PRIVATE ggml::base fmt::fmt nlohmann_json::nlohmann_json)

add_library(basalt-language-model STATIC language_model.cpp)
target_include_directories(basalt-language-model PUBLIC .)
target_link_libraries(basalt-language-model PUBLIC llama::llama fmt::fmt)

add_executable(basalt-compare-logits compare_logits.cpp)
target_link_libraries(basalt-compare-logits PRIVATE basalt-language-model)

add_custom_target(basalt-demo DEPENDS basalt basalt-make-model basalt-compare-logits)
