opscope_tests(USES catalog formats keras lower tensor workbench_engine)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Hdf5 REQUIRED IMPORTED_TARGET hdf5)
target_link_libraries(tst_keras_files PRIVATE PkgConfig::Hdf5)
