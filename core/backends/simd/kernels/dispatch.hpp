#pragma once

#include <array>
#include <cstddef>

#include "core/backends/simd/instruction_set.hpp"

// A file of kernels has Highway compile it once for each instruction set, each time in a namespace of its own, and
// ends with a function that picks one copy. elementwise.cpp shows the pattern.

/// The address of the copy of the function or constant `name` for an available InstructionSet.
#define OPSCOPE_SIMD_PICK(set, name)                                                                    \
  (std::array<decltype(HWY_CHOOSE_FALLBACK(name)), 6>{HWY_CHOOSE_FALLBACK(name), HWY_CHOOSE_SSE4(name), \
                                                      HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name),     \
                                                      HWY_CHOOSE_AVX3(name), HWY_CHOOSE_NEON(name)}     \
       .at(static_cast<size_t>(set)))
