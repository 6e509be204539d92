cmake_minimum_required(VERSION 3.22)
project(basalt VERSION 0.1.0 LANGUAGES C CXX)

option(BASALT_BACKEND "Build the ggml backend and its tools; without it, only the simulator" ON)
option(BASALT_TESTS "Build the tests and benchmarks" ON)
option(BASALT_WERROR "Treat compiler warnings as errors" OFF)
set(LLAMA_CPP "" CACHE PATH "A llama.cpp source tree to build against; empty for the pinned release")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build folder is laid out as an installation prefix.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

set(BASALT_WARNINGS -Wall -Wextra -Wshadow)
if(BASALT_WERROR)
    list(APPEND BASALT_WARNINGS -Werror)
endif()
add_compile_options(${BASALT_WARNINGS})
include_directories(src)

find_package(Threads REQUIRED)
include(cmake/Hexagon.cmake)

add_subdirectory(src/sim)

if(BASALT_TESTS)
    enable_testing()
    find_package(GTest REQUIRED)
    add_subdirectory(tests/sim)
endif()

if(BASALT_BACKEND)
    include(cmake/LlamaCpp.cmake)
    add_subdirectory(src/dsp)
endif()
