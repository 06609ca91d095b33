opscope_tests(USES simd reference)
