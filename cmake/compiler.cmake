set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# No fused multiply-add: results must be the same on every processor.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
# The libraries' assertions are left to the sanitized builds, since some of Boost's scan a whole container.
if(NOT CMAKE_BUILD_TYPE AND NOT MSCSIM_SANITIZE)
  add_compile_options(-O2 -DNDEBUG)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-restrict -Wno-stringop-overread) # g++ 12 raises them falsely, on strings and small_vector.
endif()

if(MSCSIM_SANITIZE)
  # Optimising instrumented code takes longer than the tests then save.
  add_compile_options(-O0 -g1 -fsanitize=${MSCSIM_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${MSCSIM_SANITIZE})
  add_compile_definitions(MSCSIM_SANITIZED)
endif()

if(PROJECT_IS_TOP_LEVEL)
  find_program(CCACHE ccache)
  if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
  endif()
  find_program(MOLD mold)
  if(MOLD AND NOT MSCSIM_SANITIZE)
    add_link_options(-fuse-ld=mold)
  endif()
endif()
