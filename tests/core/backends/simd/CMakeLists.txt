opscope_tests(USES program reference runtime simd tensor LINKS hwy)
