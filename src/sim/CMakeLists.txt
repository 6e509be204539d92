option(BASALT_SIM_NATIVE "Use all of this machine's vector instructions in the simulator" ON)

find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

function(llvm_config variable)
    execute_process(COMMAND ${LLVM_CONFIG} --link-static ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(output UNIX_COMMAND "${output}")
    set(${variable} ${output} PARENT_SCOPE)
endfunction()
llvm_config(llvm_headers --includedir)
llvm_config(llvm_libraries --libfiles hexagondisassembler hexagondesc hexagoninfo debuginfodwarf)

add_library(basalt-sim-core STATIC
    driver/driver.cpp
    driver/records.cpp
    driver/session.cpp
    driver/settings.cpp
    isa/disassembler.cpp
    isa/hvx_arithmetic.cpp
    isa/hvx_float.cpp
    isa/hvx_memory.cpp
    isa/hvx_multiplies.cpp
    isa/hvx_permutes.cpp
    isa/hvx_predicates.cpp
    isa/hvx_qfloat.cpp
    isa/hvx_qfloat_v79.cpp
    isa/hvx_shifts.cpp
    isa/interpreter.cpp
    isa/lanes.cpp
    isa/scalar_arithmetic.cpp
    isa/scalar_bits.cpp
    isa/scalar_branches.cpp
    isa/scalar_compares.cpp
    isa/scalar_duplexes.cpp
    isa/scalar_float.cpp
    isa/scalar_float_steps.cpp
    isa/scalar_memory.cpp
    isa/scalar_multiplies.cpp
    isa/scalar_packed.cpp
    isa/scalar_system.cpp
    isa/table.cpp
    isa/translate.cpp
    os/calls_c_library.cpp
    os/calls_logging.cpp
    os/calls_resources.cpp
    os/calls_threads.cpp
    os/library.cpp
    os/post_mortem.cpp
    os/process.cpp
    os/scheduler.cpp
    os/source_lines.cpp
    os/system_calls.cpp
    units/cache.cpp
    units/descriptor.cpp
    units/dma.cpp
    units/memory.cpp)
target_include_directories(basalt-sim-core SYSTEM PRIVATE ${llvm_headers})
target_link_libraries(basalt-sim-core PUBLIC fmt::fmt PRIVATE ${llvm_libraries} ZLIB::ZLIB ${ZSTD_LIBRARY} Threads::Threads)
target_link_options(basalt-sim-core INTERFACE -fuse-ld=lld LINKER:--gc-sections)

# Registers are viewed as lanes of many types, and guest arithmetic must not be fused.
target_compile_options(basalt-sim-core PUBLIC -fno-strict-aliasing -ffp-contract=off -Wno-psabi)
# Unoptimised, it is too slow to use. A lane loop that is unrolled first does not vectorise,
# and one that a host cannot vectorise is no cause for a warning.
target_compile_options(basalt-sim-core PRIVATE -O2 -fno-unroll-loops -Wno-pass-failed)
if(BASALT_SIM_NATIVE AND NOT CMAKE_CROSSCOMPILING)
    target_compile_options(basalt-sim-core PUBLIC -march=native)
endif()

add_library(basalt-sim SHARED driver/exports.cpp)
target_link_libraries(basalt-sim PRIVATE basalt-sim-core)
target_link_options(basalt-sim PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(basalt-sim PROPERTIES
    OUTPUT_NAME cdsprpc LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/basalt-sim)

add_executable(basalt-sim-opcodes tools/opcodes.cpp)
target_link_libraries(basalt-sim-opcodes PRIVATE basalt-sim-core)
