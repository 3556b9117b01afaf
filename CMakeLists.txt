cmake_minimum_required(VERSION 3.25)
project(fetool VERSION 0.3.0 LANGUAGES CXX)

option(FETOOL_TESTS "Build the unit tests" OFF)
option(FETOOL_WERROR "Treat warnings as errors" OFF)
option(FETOOL_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(FETOOL_CCACHE ccache DOC "Speeds up rebuilds, where it is installed")
if(FETOOL_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${FETOOL_CCACHE}")
endif()

include(cmake/Dependencies.cmake)
include(cmake/Sources.cmake)
include(cmake/Kernels.cmake)
include(cmake/Presets.cmake)

# Fused multiply-adds would make the samplers' bits depend on the processor.
add_compile_options(-ffp-contract=off -fstack-protector-strong
  "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/="
  -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
  $<$<BOOL:${FETOOL_WERROR}>:-Werror>)
if(FETOOL_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
    -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # As clang does unasked. Shared runtimes start more slowly, and only one of them heeds log_path.
    add_compile_options(-fsanitize=float-cast-overflow)
    add_link_options(-static-libasan -static-libubsan)
  endif()
endif()

add_library(fetool_core STATIC)
fetool_add_folders(fetool_core src/core EXCLUDE "/kernels/per_isa/")
fetool_add_kernels(fetool_core)
target_include_directories(fetool_core PUBLIC src)
target_link_libraries(fetool_core PUBLIC fetool_dependencies)

# The folders of src/cli, which tests link too. The files at its top make the program.
add_library(fetool_commands STATIC)
fetool_add_folders(fetool_commands src/cli EXCLUDE "/src/cli/[^/]*$")
fetool_embed_presets(fetool_commands)
target_link_libraries(fetool_commands PUBLIC fetool_core)

add_executable(fetool)
fetool_add_folders(fetool src/cli EXCLUDE "/src/cli/.*/")
target_compile_definitions(fetool PRIVATE FETOOL_VERSION="${PROJECT_VERSION}")
target_link_libraries(fetool PRIVATE fetool_commands CLI11::CLI11)
include(cmake/Install.cmake)

if(FETOOL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
