#include "core/frameworks/tfjs/targets/data_risks.hpp"

#include <algorithm>
#include <cmath>

#include "core/frameworks/tfjs/targets/traits/traits.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tfjs {
namespace {

constexpr double kLargestExact = 0x1p24;
constexpr int64_t kMostElementsRead = 1 << 16;
constexpr size_t kMostNodesNamed = 5;

/// Shapes are computed on the CPU, and some kernels hand their tensor on untouched.
bool computesIntegersOnGpu(const NodeView& view, std::string_view kernel) {
  static const TraitTest kIsLarge = TraitTest::parse("size-class>=1").value();
  static const std::vector<std::string_view> kHarmless{"Identity", "Reshape", "ExpandDims", "ArgMax", "ArgMin"};
  const Fact& output = view.output();
  if (!isInteger(output.dtype) || !output.knownElements.empty() || std::ranges::count(kHarmless, kernel) > 0)
    return false;
  return kIsLarge.holdsFor(traitsOf(view)) != Holds::No;
}

bool holdsLargeInteger(const Fact& fact) {
  if (!fact.constant || !isInteger(fact.dtype) || !fact.shape || elementCount(*fact.shape) > kMostElementsRead)
    return false;
  return std::ranges::any_of(fact.constant.tensor().integers(),
                             [](int64_t value) { return std::abs(static_cast<double>(value)) > kLargestExact; });
}

}  // namespace

std::optional<Finding> largeIntegerFinding(const NodeView& view) {
  // In other ops a huge constant is a bound that stands for "no limit".
  static const std::vector<std::string_view> kOps{"Add",      "AddV2",    "Sub", "Mul",
                                                  "FloorDiv", "FloorMod", "Mod", "GatherV2"};
  const std::string& op = view.node().op;
  if (!isInteger(view.output().dtype) || std::ranges::count(kOps, op) == 0) return std::nullopt;
  if (!(holdsLargeInteger(view.input(0)) || holdsLargeInteger(view.input(1))) || !computesIntegersOnGpu(view, op))
    return std::nullopt;
  return Finding{.kind = FindingKind::WrongResult,
                 .op = op,
                 .cause = "large-integers",
                 .reason = "A constant holds integers beyond 2^24. The GPU backends compute in floats, and round them.",
                 .remedies = {"Do this step in JavaScript, or on the cpu or wasm backend."}};
}

std::vector<std::string> dataNotes(const Subject& subject, const std::vector<NodeAnswer>& answers,
                                   std::string_view variant, Release release) {
  const bool rounds = variant == "webgl" || variant == "webgpu";
  if (!rounds && (variant != "wasm" || release >= Release{{3, 8, 0}})) return {};
  std::vector<std::string> names;
  for (NodeId id = 0; id < std::ssize(answers); ++id) {
    const std::vector<std::string>& kernels = answers[id].kernels;
    if (!kernels.empty() &&
        (rounds ? computesIntegersOnGpu({subject, id}, kernels.front()) : kernels.front() == "TopK"))
      names.push_back(printable(subject.graph->node(id).name));
  }
  if (names.empty()) return {};
  return {fmt::format("{} Only your data shows whether these nodes meet any: {}.",
                      rounds ? "On the GPU, int32 values beyond 2^24 are rounded."
                             : "Before 3.8.0, TopK does not keep equal values in the order of their indices.",
                      abridged(names, kMostNodesNamed))};
}

}  // namespace opscope::tfjs
