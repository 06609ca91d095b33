# packaging/arm compiles with these too.
set(simd_flags
    # At -O2, GCC makes loops of vectors only of those whose length it knows.
    -ftree-vectorize
    # SSE4 supersedes SSSE3, and register tiles need a vector length that is known when compiling, which SVE's is not.
    "-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
