#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace opscope::simd {

enum class InstructionSet : uint8_t { Portable, Sse4, Avx2, Avx512, Avx512Vnni, Neon };

/// "AVX2", "AVX-512" and so on.
std::string_view instructionSetName(InstructionSet set);

/// The sets that this CPU runs, the fastest first. The portable one is always there.
std::vector<InstructionSet> availableInstructionSets();

/// The available set of that name, in any letter case and with or without the hyphen. Throws where there is none.
InstructionSet instructionSetNamed(std::string_view name);

/// The fastest set, or the one that the environment variable OPSCOPE_SIMD names.
InstructionSet chosenInstructionSet();

}  // namespace opscope::simd
