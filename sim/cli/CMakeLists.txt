find_package(CLI11 REQUIRED)

get_property(layers GLOBAL PROPERTY MSCSIM_LAYERS)
mscsim_layer(cli PUBLIC ${layers} PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
target_compile_definitions(mscsim_cli PRIVATE MSCSIM_VERSION="${PROJECT_VERSION}")
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)

file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_command.cpp)
foreach(file ${commands})
  cmake_path(GET file STEM command)
  string(APPEND command_declarations "Command ${command}();\n")
  string(APPEND command_calls "${command}(), ")
endforeach()
configure_file(commands.cpp.in commands.cpp @ONLY)
target_sources(mscsim_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/commands.cpp)

add_executable(mscsim main.cpp)
target_link_libraries(mscsim PRIVATE mscsim_cli)
# A long run fragments glibc's heap, which costs a large one a fifth of its time. The sanitizers bring their own.
find_library(JEMALLOC jemalloc)
if(JEMALLOC AND NOT MSCSIM_SANITIZE)
  target_link_libraries(mscsim PRIVATE -Wl,--push-state,--no-as-needed ${JEMALLOC} -Wl,--pop-state)
endif()
set_target_properties(mscsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
