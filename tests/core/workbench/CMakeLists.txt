opscope_tests(USES workbench kernel_cases)
