# Every library comes from the system; scripts/install-packages names the Debian packages.
find_package(PkgConfig REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_path(FETOOL_RAPIDJSON rapidjson/reader.h REQUIRED)
find_package(SQLite3 3.37 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium>=1.0.18)
pkg_check_modules(XXHASH REQUIRED libxxhash>=0.8)

add_library(fetool_dependencies INTERFACE)
target_link_libraries(fetool_dependencies INTERFACE
  nlohmann_json::nlohmann_json fmt::fmt SQLite::SQLite3 PkgConfig::GMP PkgConfig::SODIUM
  JPEG::JPEG PNG::PNG)

# Few commands need these, and each shared library slows the start of all. So they are linked
# statically where the system has them in that form.
foreach(library exif utf8proc)
  find_library(FETOOL_LIBRARY_${library} NAMES lib${library}.a ${library} REQUIRED)
  target_link_libraries(fetool_dependencies INTERFACE "${FETOOL_LIBRARY_${library}}")
endforeach()

# libzip has no such form, and brings OpenSSL, which would nearly double the work of starting. So
# input/archive.cpp loads it by this name when it meets a ZIP file.
find_library(FETOOL_LIBRARY_zip zip REQUIRED)
file(REAL_PATH "${FETOOL_LIBRARY_zip}" libzip_file)
string(REGEX MATCH "libzip\\.so\\.([0-9]+)" libzip_name "${libzip_file}")
set(FETOOL_LIBZIP_PACKAGE "libzip${CMAKE_MATCH_1}")
file(CONFIGURE OUTPUT generated/libzip_name.hpp CONTENT [[#define FETOOL_LIBZIP "@libzip_name@"
]] @ONLY)
target_include_directories(fetool_dependencies SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(fetool_dependencies INTERFACE ZLIB::ZLIB ${CMAKE_DL_LIBS})

target_link_libraries(fetool_dependencies INTERFACE Threads::Threads)
# Only for `#pragma omp simd`, which needs no library.
target_compile_options(fetool_dependencies INTERFACE -fopenmp-simd)
