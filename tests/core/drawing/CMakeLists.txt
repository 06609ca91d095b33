opscope_tests(USES workbench)
