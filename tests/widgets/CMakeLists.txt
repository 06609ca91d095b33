opscope_tests(USES widgets)
