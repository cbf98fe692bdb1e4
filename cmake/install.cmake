# The install rules. Every path in the installed files is relative, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(lib_folder "${CMAKE_INSTALL_LIBDIR}")
set(include_folder "${CMAKE_INSTALL_INCLUDEDIR}")
set(shared_folder "${lib_folder}")
if(WIN32)
  set(shared_folder "${CMAKE_INSTALL_BINDIR}")
elseif(NOT runtime_name STREQUAL shared_name)
  # What -lkousa finds.
  file(CREATE_LINK ${runtime_name} "${staged}/${shared_name}" SYMBOLIC)
  install(FILES "${staged}/${shared_name}" DESTINATION "${lib_folder}")
endif()
install(PROGRAMS "${staged}/${runtime_name}" DESTINATION "${shared_folder}")
install(FILES ${staged_archives} DESTINATION "${lib_folder}")
if(TARGET kousa::embree)
  install(PROGRAMS "${staged}/${embree_name}" DESTINATION "${lib_folder}")
endif()
install(DIRECTORY include/kousa DESTINATION "${include_folder}")
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/kousa")

set(made "${PROJECT_BINARY_DIR}/package")
configure_package_config_file(cmake/kousaConfig.cmake.in "${made}/kousaConfig.cmake"
  INSTALL_DESTINATION "${lib_folder}/cmake/kousa" PATH_VARS include_folder lib_folder shared_folder)
write_basic_package_version_file("${made}/kousaConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES cmake/kousaTargets.cmake "${made}/kousaConfig.cmake" "${made}/kousaConfigVersion.cmake"
        DESTINATION "${lib_folder}/cmake/kousa")

file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " " private_libraries)
configure_file(cmake/kousa.pc.in "${made}/kousa.pc" @ONLY)
install(FILES "${made}/kousa.pc" DESTINATION "${lib_folder}/pkgconfig")
