#pragma once

#include <set>

#include "core/program/builder.hpp"
#include "tests/support/tensors.hpp"

namespace opscope::test {

/// One small random program, with its inputs.
class KernelCase {
 public:
  explicit KernelCase(int caseSeed) : seed(caseSeed), random(caseSeed) {}

  int64_t between(int64_t low, int64_t high) { return randomInt(random, low, high); }
  bool oneIn(int64_t odds) { return between(1, odds) == 1; }
  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }
  /// A size around the widths of vector registers, or an odd one.
  int64_t channels();
  Shape shape(int64_t leastRank = 1, int64_t mostRank = 4);

  ValueId input(const Tensor& tensor);
  ValueId input(const Shape& shape, float low = -1, float high = 1);
  ValueId weights(const Shape& shape);
  Shape shapeOf(ValueId value) const { return *builder.fact(value).shape; }

  const int seed;  ///< counts from 0, so that a family can walk through a list
  std::mt19937 random;
  ProgramBuilder builder;
  std::vector<Tensor> inputs;
  /// The backends that must run the whole case by themselves. It starts as the family's list.
  std::set<std::string> takenBy;
  /// Relative to the largest element of the right answer, or to 1.
  double tolerance = 1e-5;
  /// How many steps `simd` may take with fusion on, all of them its own. 0 is any number.
  size_t mostFusedSteps = 0;
};

/// A way to make cases of one kind.
struct KernelFamily {
  std::string name;
  /// Adds the ops, and returns the outputs.
  std::vector<ValueId> (*build)(KernelCase&);
  std::set<std::string> takenBy;
  int cases = 60;
};

using KernelFamilies = std::vector<KernelFamily>;

// To add families, give them a file in this folder, a line here, and a line in allKernelFamilies.
KernelFamilies choiceFamilies();
KernelFamilies convolutionFamilies();
KernelFamilies elementwiseFamilies();
KernelFamilies imageFamilies();
KernelFamilies movementFamilies();
KernelFamilies quantizedFamilies();
KernelFamilies sequenceFamilies();

KernelFamilies allKernelFamilies();

}  // namespace opscope::test
