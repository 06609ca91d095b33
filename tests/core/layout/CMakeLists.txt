opscope_tests(USES layout)
