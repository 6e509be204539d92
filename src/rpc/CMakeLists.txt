add_library(basalt-rpc STATIC driver.cpp session.cpp shared_memory.cpp)
target_compile_definitions(basalt-rpc PUBLIC BASALT_VERSION="${PROJECT_VERSION}")
target_link_libraries(basalt-rpc PUBLIC ${CMAKE_DL_LIBS})
