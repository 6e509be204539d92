add_executable(basalt-bench-kernels kernels.cpp)
target_link_libraries(basalt-bench-kernels PRIVATE basalt-test-support fmt::fmt)

add_executable(basalt-bench-planning planning.cpp)
target_link_libraries(basalt-bench-planning PRIVATE basalt-plan fmt::fmt)

add_executable(basalt-bench-decode decode.cpp)
target_link_libraries(basalt-bench-decode PRIVATE basalt-language-model)
