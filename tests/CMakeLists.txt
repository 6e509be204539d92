add_library(basalt-test-support STATIC support/graph.cpp support/npu.cpp)
target_include_directories(basalt-test-support PUBLIC .)
target_compile_definitions(basalt-test-support PRIVATE BASALT_LIBRARY_FOLDER="${PROJECT_BINARY_DIR}/lib")
target_link_libraries(basalt-test-support PUBLIC basalt-backend ggml::ggml)

file(GLOB sources CONFIGURE_DEPENDS ops/*.cpp backend/*.cpp)
add_executable(basalt-tests support/compare.cpp ${sources})
target_link_libraries(basalt-tests PRIVATE basalt-test-support GTest::gtest_main fmt::fmt)

foreach(chip IN LISTS BASALT_CHIPS)
    add_test(NAME backend-${chip} COMMAND basalt-tests --gtest_brief=1)
    set_tests_properties(backend-${chip} PROPERTIES ENVIRONMENT GGML_HEXAGON_SIM=${chip})
endforeach()
