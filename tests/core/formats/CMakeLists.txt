opscope_tests(USES formats workbench)
