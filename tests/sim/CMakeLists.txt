find_package(ZLIB REQUIRED)

set(guest_folder ${CMAKE_CURRENT_BINARY_DIR}/guests)
foreach(chip v73 v75 v79 v81)
    basalt_add_hexagon_library(sim-guest-${chip} CHIP ${chip} OUTPUT ${guest_folder}/${chip}/libguest.so
        SOURCES guest/entry.cpp guest/dma_rules.cpp guest/memory_rules.cpp guest/newer_chips.cpp
            guest/services.cpp guest/speed.cpp)
    list(APPEND guests sim-guest-${chip})
endforeach()

if(BASALT_BACKEND)
    foreach(chip IN LISTS BASALT_CHIPS)
        add_test(NAME sim.knows-every-opcode-${chip}
            COMMAND basalt-sim-opcodes ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libbasalt-htp-${chip}.so)
    endforeach()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(sim-device STATIC device.cpp)
target_link_libraries(sim-device PUBLIC basalt-sim-core GTest::gtest)
target_compile_definitions(sim-device PRIVATE GUEST_FOLDER="${guest_folder}")
add_dependencies(sim-device ${guests})

add_executable(sim-system-tests exports_test.cpp loader_test.cpp newer_chips_test.cpp rules_test.cpp services_test.cpp)
target_link_libraries(sim-system-tests PRIVATE sim-device GTest::gtest_main ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_compile_definitions(sim-system-tests PRIVATE
    DRIVER_LIBRARY="$<TARGET_FILE:basalt-sim>" OPCODES_TOOL="$<TARGET_FILE:basalt-sim-opcodes>")
add_dependencies(sim-system-tests basalt-sim basalt-sim-opcodes)
add_test(NAME sim.system COMMAND sim-system-tests)

add_executable(sim-speed speed.cpp)
target_link_libraries(sim-speed PRIVATE sim-device)

find_program(QEMU_HEXAGON qemu-hexagon REQUIRED)
add_executable(sim-instruction-tests oracle/bench.cpp oracle/encodings.cpp oracle/operands.cpp oracle/qemu_test.cpp
    oracle/table_test.cpp oracle/qfloat_test.cpp)
target_link_libraries(sim-instruction-tests PRIVATE basalt-sim-core GTest::gtest_main)
target_compile_definitions(sim-instruction-tests PRIVATE
    HEXAGON_CXX="${HEXAGON_CXX}" HEXAGON_LD="${HEXAGON_LD}" QEMU_HEXAGON="${QEMU_HEXAGON}"
    QFLOAT_VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/qfloat_vectors" HARNESS_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/oracle/harness.s")
add_test(NAME sim.instructions COMMAND sim-instruction-tests)
