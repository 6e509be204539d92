# Builds Hexagon shared libraries with stock LLVM. docs/hardware.md gives the reason for each flag.

find_program(HEXAGON_CXX clang++-22 REQUIRED)
find_program(HEXAGON_LD ld.lld-22 REQUIRED)
find_program(HEXAGON_OBJDUMP llvm-objdump-22 REQUIRED)
find_program(LLVM_CONFIG llvm-config-22 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
find_path(HEXAGON_LIBCXX __config HINTS ${llvm_prefix}/include/c++/v1 REQUIRED)

set(BASALT_CHIPS v73 v75 v79 v81)

set(HEXAGON_FLAGS
    --target=hexagon-unknown-none-elf -mhvx-length=128b -std=c++20 -O2 -g -fPIC -G0 -ffreestanding -nostdlibinc
    -fvisibility=hidden -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector
    -fno-strict-aliasing -fno-vectorize -fno-slp-vectorize -mllvm -disable-qfp-opt
    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
    -isystem ${HEXAGON_LIBCXX} -isystem ${PROJECT_SOURCE_DIR}/src/dsp/hw/freestanding -include libcxx_config.h
    -I${PROJECT_SOURCE_DIR}/src "-DBASALT_VERSION=\"${PROJECT_VERSION}\"" ${BASALT_WARNINGS})

# The run path only reserves the dynamic entry that finish_dsp_library.py turns into DT_HEXAGON_VER.
set(HEXAGON_LINK_FLAGS
    -shared -Bsymbolic --hash-style=sysv --no-rosegment -z separate-loadable-segments -z max-page-size=4096
    -z common-page-size=4096 -z norelro -z nognustack --build-id=none -rpath reserved)

# basalt_add_hexagon_library(TARGET CHIP v75 OUTPUT path/lib.so [CHECK_QFLOAT] SOURCES a.cpp ...)
function(basalt_add_hexagon_library target)
    cmake_parse_arguments(PARSE_ARGV 1 arg CHECK_QFLOAT "CHIP;OUTPUT" "SOURCES")
    set(work ${CMAKE_CURRENT_BINARY_DIR}/${target}.dir)
    cmake_path(GET arg_OUTPUT PARENT_PATH output_folder)
    file(MAKE_DIRECTORY ${work} ${output_folder})

    set(flags ${HEXAGON_FLAGS} -m${arg_CHIP} -mhvx=${arg_CHIP})
    if(arg_CHIP STRGREATER_EQUAL v79)
        # Software pipelining copies registers between iterations, qfloat ones too.
        list(APPEND flags -mllvm -enable-pipeliner=false)
    endif()
    # clang-tidy finds this file through its -p option.
    list(JOIN flags "\n" flag_lines)
    file(CONFIGURE OUTPUT ${work}/compile_flags.txt CONTENT "-xc++\n${flag_lines}\n" @ONLY)

    foreach(source IN LISTS arg_SOURCES)
        string(MAKE_C_IDENTIFIER ${source} name)
        set(object ${work}/${name}.o)
        cmake_path(ABSOLUTE_PATH source)
        add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
            COMMAND ${HEXAGON_CXX} ${flags} -MD -MF ${object}.d -c ${source} -o ${object}
            COMMENT "Building Hexagon ${arg_CHIP} object ${name}.o")
        list(APPEND objects ${object})
    endforeach()

    set(finish ${PROJECT_SOURCE_DIR}/scripts/finish_dsp_library.py)
    set(check ${PROJECT_SOURCE_DIR}/scripts/check_qfloat.py)
    if(arg_CHECK_QFLOAT AND arg_CHIP STRGREATER_EQUAL v79)
        set(checking COMMAND ${HEXAGON_OBJDUMP} --disassemble --demangle --no-show-raw-insn --mcpu=hexagon${arg_CHIP}
            --mattr=+hvx${arg_CHIP},+hvx-length128b ${work}/linked.so | ${Python3_EXECUTABLE} ${check})
    endif()
    add_custom_command(OUTPUT ${arg_OUTPUT} DEPENDS ${objects} ${finish} ${check} VERBATIM
        COMMAND ${HEXAGON_LD} ${HEXAGON_LINK_FLAGS} ${objects} -o ${work}/linked.so
        ${checking}
        COMMAND ${Python3_EXECUTABLE} ${finish} ${work}/linked.so ${arg_OUTPUT}
        COMMENT "Linking Hexagon library ${target}")
    add_custom_target(${target} ALL DEPENDS ${arg_OUTPUT})
endfunction()
