#include "core/backends/simd/instruction_set.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <string>

#include "core/tensor/error.hpp"

#ifdef __x86_64__
#ifdef __clang__
#define _Bool bool  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): glibc's header is C
#endif
#include <sys/platform/x86.h>
#endif

namespace opscope::simd {
namespace {

struct Description {
  InstructionSet set;
  std::string_view name;
  int64_t target;  ///< Highway's bit
};

constexpr std::array<Description, 6> kFastestFirst{{
    {InstructionSet::Avx512Vnni, "AVX-512-VNNI", HWY_AVX3},
    {InstructionSet::Avx512, "AVX-512", HWY_AVX3},
    {InstructionSet::Avx2, "AVX2", HWY_AVX2},
    {InstructionSet::Sse4, "SSE4", HWY_SSE4},
    {InstructionSet::Neon, "NEON", HWY_NEON},
    {InstructionSet::Portable, "portable", 0},
}};

/// Highway's bits for what this CPU runs. On x86 its library is not asked, since loading that takes 4 ms of every
/// start. The features are those that Highway compiles each target with. They are glibc's to tell, since GCC 12's
/// own query knows only Intel's and AMD's CPUs.
int64_t supportedTargets() {
#ifdef __x86_64__
  const bool sse4 = CPU_FEATURE_ACTIVE(SSSE3) && CPU_FEATURE_ACTIVE(SSE4_1) && CPU_FEATURE_ACTIVE(SSE4_2) &&
                    CPU_FEATURE_ACTIVE(PCLMULQDQ) && CPU_FEATURE_ACTIVE(AES);
  const bool avx2 = sse4 && CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) &&
                    CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(F16C);
  const bool avx512 = avx2 && CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512VL) &&
                      CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512BW);
  return (sse4 ? HWY_SSE4 : 0) | (avx2 ? HWY_AVX2 : 0) | (avx512 ? HWY_AVX3 : 0);
#else
  return hwy::SupportedTargets();
#endif
}

/// Highway has no target for VNNI alone. It adds one instruction, which the AVX-512 kernels hold too.
bool hasVnni() {
#ifdef __x86_64__
  return CPU_FEATURE_ACTIVE(AVX512_VNNI);
#else
  return false;
#endif
}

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
  static const int64_t usable = supportedTargets() & HWY_TARGETS;
  std::vector<InstructionSet> sets;
  for (const Description& description : kFastestFirst) {
    if (description.set == InstructionSet::Avx512Vnni && !hasVnni()) continue;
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
