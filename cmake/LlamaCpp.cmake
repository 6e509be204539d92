# Builds llama.cpp in the cache, copies its programs, libraries and headers into our prefix, and defines
# the targets ggml::base, ggml::ggml and llama::llama.

execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/llama-cpp.sh "${LLAMA_CPP}"
    OUTPUT_VARIABLE folders OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
if(failed)
    message(FATAL_ERROR "llama.cpp could not be built: the cause is above.")
endif()
string(REPLACE "\n" ";" folders "${folders}")
list(GET folders 0 LLAMA_SOURCE_DIR)
list(GET folders 1 LLAMA_BINARY_DIR)
# So that a new pin, or an emptied cache, brings us back here.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/scripts/llama-cpp.sh ${LLAMA_BINARY_DIR}/configured)

file(GLOB libraries ${LLAMA_BINARY_DIR}/bin/lib*.so*)
file(GLOB programs ${LLAMA_BINARY_DIR}/bin/llama-* ${LLAMA_BINARY_DIR}/bin/test-*)
file(GLOB headers ${LLAMA_SOURCE_DIR}/ggml/include/*.h ${LLAMA_SOURCE_DIR}/include/*.h)
file(COPY ${libraries} DESTINATION ${PROJECT_BINARY_DIR}/lib)
file(COPY ${programs} DESTINATION ${PROJECT_BINARY_DIR}/bin)
file(COPY ${headers} DESTINATION ${PROJECT_BINARY_DIR}/include)

function(import_library target file)
    add_library(${target} SHARED IMPORTED GLOBAL)
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${PROJECT_BINARY_DIR}/lib/${file})
    target_link_libraries(${target} INTERFACE ${ARGN})
endfunction()

import_library(ggml::base libggml-base.so)
import_library(ggml::cpu libggml-cpu.so ggml::base)
import_library(ggml::ggml libggml.so ggml::cpu)
import_library(llama::llama libllama.so ggml::ggml)
# A backend needs ggml's private headers, which no package ships.
target_include_directories(ggml::base INTERFACE
    ${LLAMA_SOURCE_DIR}/ggml/include ${LLAMA_SOURCE_DIR}/ggml/src ${LLAMA_BINARY_DIR}/ggml/src)
target_include_directories(llama::llama INTERFACE ${LLAMA_SOURCE_DIR}/include)
