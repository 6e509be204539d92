add_executable(basalt main.cpp exec.cpp stats.cpp)
target_link_libraries(basalt PRIVATE basalt-rpc CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
