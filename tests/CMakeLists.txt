find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_executable(fetool_tests)
fetool_add_folders(fetool_tests unit)
target_include_directories(fetool_tests PRIVATE unit)
target_compile_options(fetool_tests PRIVATE -O1)
target_compile_definitions(fetool_tests PRIVATE FETOOL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fetool_tests PRIVATE fetool_commands GTest::gmock_main rapidcheck)

# Spoils files for damage/sweep, which finds it beside fetool.
add_executable(fetool_rewrite)
fetool_add_folders(fetool_rewrite damage)
target_compile_options(fetool_rewrite PRIVATE -O0)
target_link_libraries(fetool_rewrite PRIVATE fetool_commands)
set_target_properties(fetool_rewrite PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(GoogleTest)
gtest_discover_tests(fetool_tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

add_subdirectory(fuzz)

# It has the library's own flags, as the linker may take an inline function from either. valgrind
# cannot run the sanitizers' code, and the watch on divisions is written for x86-64.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT FETOOL_SANITIZE)
  add_executable(fetool_watch)
  fetool_add_folders(fetool_watch constant_time)
  target_include_directories(fetool_watch PRIVATE .)
  target_link_libraries(fetool_watch PRIVATE fetool_commands)
  target_link_options(fetool_watch PRIVATE
    LINKER:--wrap=getrandom,--wrap=_ZN6fetool7kernels6activeEv
    LINKER:--wrap=_ZN6fetool7kernels13aes_keystreamEPhmRKNS0_6AesKeyEmm)
endif()

# Each suite is labelled with its folder: scripts/test runs bats/, and scripts/test-slow runs slow/.
file(GLOB suites CONFIGURE_DEPENDS bats/*.bats slow/*.bats)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  cmake_path(GET suite PARENT_PATH folder)
  cmake_path(GET folder FILENAME label)
  add_test(NAME ${label}.${name} COMMAND bats --print-output-on-failure "${suite}")
  set_tests_properties(${label}.${name} PROPERTIES
    LABELS ${label} COST 100 ENVIRONMENT "FETOOL=$<TARGET_FILE:fetool>")
endforeach()
