find_package(LibArchive REQUIRED)
opscope_tests(USES catalog convert formats lower program resources targets tensor tflite workbench_checking workbench_compare
              workbench_engine workbench_repair workbench_tracking LINKS LibArchive::LibArchive)
