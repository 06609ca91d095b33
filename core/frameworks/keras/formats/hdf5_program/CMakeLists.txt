# libhdf5 loads some 30 libraries, and can crash on a damaged file. So it works in a program of its own.
find_package(PkgConfig REQUIRED)
pkg_check_modules(Hdf5 REQUIRED IMPORTED_TARGET hdf5)
add_executable(opscope-read-hdf5 read_hdf5.cpp)
set_target_properties(opscope-read-hdf5 PROPERTIES OUTPUT_NAME read-hdf5
                                                   RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/opscope)
target_link_libraries(opscope-read-hdf5 PRIVATE PkgConfig::Hdf5)
opscope_compile_as(opscope-read-hdf5 light)
opscope_warnings(opscope-read-hdf5)
install(TARGETS opscope-read-hdf5 RUNTIME DESTINATION lib/opscope)
