opscope_tests(USES reference simd)
