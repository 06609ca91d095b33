find_package(LibArchive REQUIRED)
opscope_tests(USES formats rewrite workbench LINKS LibArchive::LibArchive)
