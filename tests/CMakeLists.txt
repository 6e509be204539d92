add_library(basalt-test-support STATIC support/graph.cpp support/npu.cpp)
target_include_directories(basalt-test-support PUBLIC .)
target_compile_definitions(basalt-test-support PRIVATE BASALT_LIBRARY_FOLDER="${PROJECT_BINARY_DIR}/lib")
target_link_libraries(basalt-test-support PUBLIC basalt-backend ggml::ggml)
add_dependencies(basalt-test-support basalt-sim)

file(GLOB sources CONFIGURE_DEPENDS ops/*.cpp backend/*.cpp properties/*.cpp)
add_executable(basalt-tests support/choices.cpp support/compare.cpp ${sources})
target_link_libraries(basalt-tests PRIVATE basalt-test-support GTest::gtest_main fmt::fmt)

add_library(other-ggml MODULE programs/other_ggml.cpp)
set_target_properties(other-ggml PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# add_program_test(NAME LABELS python-arguments...). `make test` leaves out the label "long".
function(add_program_test name labels)
    add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/programs)
    set_tests_properties(${name} PROPERTIES
        LABELS "${labels}" ENVIRONMENT BASALT_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77)
endfunction()

add_program_test(programs "" -m unittest discover)

# Each of the slow checks runs on one chip in `make test`, the chips taking turns, and on all in `make conformance`.
set(turns ${BASALT_CHIPS})
macro(add_conformance_test name script argument)
    list(POP_FRONT turns chip_in_turn)
    list(APPEND turns ${chip_in_turn})
    foreach(chip IN LISTS BASALT_CHIPS)
        set(labels conformance)
        if(NOT chip STREQUAL chip_in_turn)
            list(APPEND labels long)
        endif()
        add_program_test(${name}-${chip} "${labels}" ${script} ${chip} ${argument})
    endforeach()
endmacro()

foreach(op FLASH_ATTN_EXT MUL_MAT ADD SUB MUL DIV ADD_ID REPEAT CONCAT PAD ROLL SET POOL_1D POOL_2D SSM_CONV
        SCALE SWIGLU CPY CONT DUP GET_ROWS SET_ROWS RMS_NORM SOFT_MAX ROPE)
    add_conformance_test(ggml-${op} backend_ops.py ${op})
endforeach()
add_conformance_test(logits-smollm2 logits.py smollm2)

foreach(chip IN LISTS BASALT_CHIPS)
    add_program_test(logits-random-${chip} "" logits.py ${chip} random)
    add_test(NAME backend-${chip} COMMAND basalt-tests --gtest_brief=1)
    set_tests_properties(backend-${chip} PROPERTIES ENVIRONMENT GGML_HEXAGON_SIM=${chip})
    add_test(NAME properties-${chip} COMMAND basalt-tests --gtest_brief=1 --gtest_filter=Property.*)
    set_tests_properties(properties-${chip} PROPERTIES
        LABELS "long;properties" ENVIRONMENT "GGML_HEXAGON_SIM=${chip};BASALT_PROPERTY_CASES=500")
endforeach()

# Systems that grant less than usual. The slowest tests of geometry do not depend on that.
function(add_system_test name)
    add_test(NAME backend-${name} COMMAND basalt-tests --gtest_brief=1 --gtest_filter=-Strides.Around*)
    set_tests_properties(backend-${name} PROPERTIES ENVIRONMENT "${ARGN};BASALT_PROPERTY_CASES=15")
endfunction()
add_system_test(small-vtcm-pages GGML_HEXAGON_SIM=v73 BASALT_SIM_VTCM_KB=2048 BASALT_SIM_VTCM_PAGE_KB=16)
add_system_test(no-extended-mappings GGML_HEXAGON_SIM=v81 BASALT_SIM_NO_EXTENDED=1 BASALT_SIM_SEED=1)

