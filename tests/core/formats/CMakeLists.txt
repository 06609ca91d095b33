find_package(LibArchive REQUIRED)
opscope_tests(USES formats workbench LINKS LibArchive::LibArchive)
