#include "core/backends/simd/instruction_set.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <string>

#include "core/tensor/error.hpp"

namespace opscope::simd {
namespace {

struct Description {
  InstructionSet set;
  std::string_view name;
  int64_t target;  ///< Highway's bit
};

constexpr std::array<Description, 5> kFastestFirst{{
    {InstructionSet::Avx512, "AVX-512", HWY_AVX3},
    {InstructionSet::Avx2, "AVX2", HWY_AVX2},
    {InstructionSet::Sse4, "SSE4", HWY_SSE4},
    {InstructionSet::Neon, "NEON", HWY_NEON},
    {InstructionSet::Portable, "portable", 0},
}};

std::string simplified(std::string_view name) {
  std::string result;
  for (const unsigned char letter : name) {
    if (letter != '-') result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

}  // namespace

std::string_view instructionSetName(InstructionSet set) {
  return std::ranges::find(kFastestFirst, set, &Description::set)->name;
}

std::vector<InstructionSet> availableInstructionSets() {
  static const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  std::vector<InstructionSet> sets;
  for (const Description& description : kFastestFirst) {
    if ((usable & description.target) == description.target) sets.push_back(description.set);
  }
  return sets;
}

InstructionSet instructionSetNamed(std::string_view name) {
  std::string choices;
  for (const InstructionSet set : availableInstructionSets()) {
    if (simplified(instructionSetName(set)) == simplified(name)) return set;
    choices += (choices.empty() ? "" : ", ") + std::string(instructionSetName(set));
  }
  fail("This CPU has no instruction set '{}'. Unset OPSCOPE_SIMD, or set it to one of: {}.", name, choices);
}

InstructionSet chosenInstructionSet() {
  static const InstructionSet chosen = [] {
    const char* wanted = std::getenv("OPSCOPE_SIMD");
    return wanted != nullptr && *wanted != '\0' ? instructionSetNamed(wanted) : availableInstructionSets().front();
  }();
  return chosen;
}

}  // namespace opscope::simd
