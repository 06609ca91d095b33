opscope_tests(USES tensor)
