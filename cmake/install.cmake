# What `cmake --install` and `cpack` deliver. The program reads none of the data by itself, so the
# prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Whoever has built the program can install.
add_dependencies(tilefuzz tilefuzz_library)
set_target_properties(tilefuzz PROPERTIES EXPORT_NAME program INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tilefuzz tilefuzz_library EXPORT tilefuzz-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tilefuzz TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tilefuzz)
set(version_file ${PROJECT_BINARY_DIR}/tilefuzz-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(EXPORT tilefuzz-targets NAMESPACE tilefuzz:: DESTINATION ${package_folder})
install(FILES cmake/tilefuzz-config.cmake ${version_file} DESTINATION ${package_folder})

# These name each other by relative paths, so they keep the layout of the checkout.
set(data_folder ${CMAKE_INSTALL_DATADIR}/tilefuzz)
install(FILES LICENSE README.md DESTINATION ${data_folder})
install(DIRECTORY corpus docs sweeps DESTINATION ${data_folder}
        REGEX "(\\.cc|\\.h|\\.cmake|/CMakeLists\\.txt|/__pycache__|/corpus/import|/sweeps/[a-z_]+)$" EXCLUDE)
install(DIRECTORY .github deploy DESTINATION ${data_folder} USE_SOURCE_PERMISSIONS)
install(DIRECTORY device_model/golden DESTINATION ${data_folder}/device_model)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tilefuzz authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Finds the inputs on which a tensor op goes wrong, and shrinks each to a small case.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# That finds what the program needs. The rest is for Python targets, and for linking the library.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "python3 (>= 3.10), python3-numpy, libabsl-dev, libpugixml-dev, librapidcheck-dev, libtbb-dev, libxxhash-dev, pkg-config")
include(CPack)
