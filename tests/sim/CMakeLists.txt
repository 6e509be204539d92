set(guest_folder ${CMAKE_CURRENT_BINARY_DIR}/guests)
foreach(chip IN LISTS BASALT_CHIPS)
    basalt_add_hexagon_library(sim-guest-${chip} CHIP ${chip} OUTPUT ${guest_folder}/${chip}/libguest.so
        SOURCES guest/entry.cpp guest/dma_rules.cpp guest/memory_rules.cpp)
    list(APPEND guests sim-guest-${chip})
    if(BASALT_BACKEND)
        add_test(NAME sim.knows-every-opcode-${chip}
            COMMAND basalt-sim-opcodes ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libbasalt-htp-${chip}.so)
    endif()
endforeach()

add_executable(sim-tests device.cpp rules_test.cpp)
target_link_libraries(sim-tests PRIVATE basalt-sim-core GTest::gtest_main)
target_compile_definitions(sim-tests PRIVATE GUEST_FOLDER="${guest_folder}")
set_target_properties(sim-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(sim-tests ${guests})
add_test(NAME sim.tests COMMAND sim-tests)
