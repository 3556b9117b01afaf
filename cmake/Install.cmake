# What `cmake --install` and the Debian package put in place.
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

install(TARGETS fetool)
install(FILES completions/fetool.bash RENAME fetool
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES completions/_fetool DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
# Laid out as in the source, so that the links between the pages hold.
install(FILES README.md SECURITY.md CHANGELOG.md TYPE DOC)
file(GLOB_RECURSE notes RELATIVE "${PROJECT_SOURCE_DIR}" src/README.md tests/README.md cmake/README.md)
foreach(note IN LISTS notes)
  cmake_path(GET note PARENT_PATH folder)
  install(FILES "${note}" DESTINATION "${CMAKE_INSTALL_DOCDIR}/${folder}")
endforeach()
install(DIRECTORY docs params TYPE DOC)
install(DIRECTORY examples TYPE DOC USE_SOURCE_PERMISSIONS)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No man pages: fetool writes them, and CMAKE_CROSSCOMPILING_EMULATOR is not set")
else()
  add_custom_command(TARGET fetool POST_BUILD VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E rm -rf man1
    COMMAND fetool manual -o man1)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/man1" TYPE MAN)
endif()

# The package takes its architecture and its dependencies from the machine that builds it.
if(NOT CMAKE_CROSSCOMPILING)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "Unspecified" CACHE STRING "The package's maintainer: Name <address>")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "functional encryption and private biometric matching")
  set(CPACK_PACKAGE_DESCRIPTION
    "One command makes keys, encrypts vectors so that a key holder learns only an
inner product, and matches biometrics that the server never sees.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION utils)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "${FETOOL_LIBZIP_PACKAGE}")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, bats")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/cmake/DebianLayout.cmake")
  include(CPack)
endif()
