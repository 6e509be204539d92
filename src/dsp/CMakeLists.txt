file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)

add_custom_target(basalt-htp)
foreach(chip IN LISTS BASALT_CHIPS)
    basalt_add_hexagon_library(basalt-htp-${chip} CHIP ${chip} CHECK_QFLOAT SOURCES ${sources}
        OUTPUT ${PROJECT_BINARY_DIR}/lib/libbasalt-htp-${chip}.so)
    add_dependencies(basalt-htp basalt-htp-${chip})
endforeach()
