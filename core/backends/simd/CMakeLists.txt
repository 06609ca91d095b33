find_package(hwy REQUIRED)
opscope_library(simd CODE hot USES passes program runtime tensor PRIVATE hwy::hwy)
include(flags.cmake)
target_compile_options(opscope_simd PRIVATE ${simd_flags})
