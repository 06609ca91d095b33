find_package(LibArchive REQUIRED)
opscope_tests(USES catalog formats hosts resources runtime targets tensor tensorflow tfjs tflite workbench_checking
              workbench_compare workbench_engine workbench_profiling workbench_tracking LINKS LibArchive::LibArchive)
