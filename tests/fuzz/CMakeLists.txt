set(FETOOL_FUZZ_LIBRARIES "" CACHE PATH "Build for libFuzzer, over the libraries of this build")

add_executable(fetool_fuzz)
target_include_directories(fetool_fuzz PRIVATE . ../unit)

if(NOT FETOOL_FUZZ_LIBRARIES)
  # Without libFuzzer, the targets replay their seeds and the inputs that once failed.
  fetool_add_folders(fetool_fuzz targets)
  target_compile_options(fetool_fuzz PRIVATE -O0)
  target_link_libraries(fetool_fuzz PRIVATE fetool_commands)
  add_test(NAME fuzz.replay COMMAND fetool_fuzz "${CMAKE_CURRENT_SOURCE_DIR}/kept")
  return()
endif()

# Only the code that parses or validates is compiled again, to be sanitized and to guide the search.
add_library(fetool_parsers OBJECT)
set(core ../../src/core)
foreach(folder base format ../cli/input protocol/routes math/pairing/generic)
  fetool_add_folders(fetool_parsers ${core}/${folder})
endforeach()
file(GLOB settings CONFIGURE_DEPENDS ${core}/protocols/*/settings.cpp ../../src/cli/*/*/settings.cpp)
list(APPEND settings ../../src/cli/functions/integer_task.cpp ${core}/protocols/monchi/encoding.cpp
  ${core}/store/id_rules.cpp
  ${core}/biometrics/iris.cpp ${core}/schemes/grote/parameters.cpp ${core}/schemes/rlwe/parameters.cpp
  ${core}/biometrics/quantiser.cpp ${core}/math/ring/primes.cpp)
set_source_files_properties(${settings} PROPERTIES UNITY_GROUP settings)
target_sources(fetool_parsers PRIVATE ${settings})
target_include_directories(fetool_parsers PUBLIC ../../src)
target_compile_options(fetool_parsers PRIVATE -fsanitize=fuzzer-no-link)
target_link_libraries(fetool_parsers PUBLIC fetool_dependencies)

# The linker meets those objects first, and so prefers them to the libraries'.
fetool_add_folders(fetool_fuzz targets EXCLUDE "/replay.cpp")
target_link_libraries(fetool_fuzz PRIVATE "${FETOOL_FUZZ_LIBRARIES}/libfetool_commands.a"
  "${FETOOL_FUZZ_LIBRARIES}/libfetool_core.a" fetool_parsers -fsanitize=fuzzer
  -Wl,--allow-multiple-definition)
