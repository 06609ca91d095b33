// The traits that every op has: those of its types, shapes and attributes.
#include <unordered_map>

#include "core/frameworks/tensorflow/repair/sketch.hpp"
#include "core/frameworks/tfjs/targets/op_kernels.hpp"
#include "core/frameworks/tfjs/targets/traits/trait_list.hpp"

namespace opscope::tfjs {
namespace {

/// WebGL leaves a call to the CPU where its inputs are there and smaller than the first, and WebGPU the second.
constexpr int64_t kWebGlLeast = 128;
constexpr int64_t kWebGpuLeast = 1000;
constexpr int kPlaceBudget = 24;
constexpr int64_t kUsualRank = 4;

TraitValue typeOf(DType type) {
  const DType held = heldType({type});
  return held == DType::Unknown || held == DType::Resource ? TraitValue() : TraitValue(dtypeName(held));
}

/// A rank that analysis has lost, as after a loop, is taken to be an ordinary one.
TraitValue rankValue(int64_t rank, int64_t highestKnown) {
  return rank >= 0 ? TraitValue(rank) : TraitValue(1, static_cast<float>(std::max(kUsualRank, highestKnown)));
}

/// Shaders drop the axes of size 1.
TraitValue longAxes(const Fact& fact, int64_t highestKnown) {
  const PartialShape& shape = fact.knownShape();
  if (!shape) return rankValue(-1, highestKnown);
  const auto unknown = std::ranges::count_if(*shape, [](int64_t size) { return size < 0; });
  const auto most = std::ssize(*shape) - std::ranges::count(*shape, 1);
  return {static_cast<float>(most - unknown), static_cast<float>(most)};
}

/// Only a tensor that is known to be empty counts: otherwise every dynamic shape would.
bool isEmpty(const Fact& fact) { return fact.knownShape() && std::ranges::count(*fact.knownShape(), 0) > 0; }

const char* extentOf(const Fact& fact) {
  if (isEmpty(fact)) return "empty";
  return fact.shape && elementCount(*fact.shape) == 1 ? "single" : "several";
}

/// 0 for a tensor that both GPU backends leave to the CPU, 1 where only WebGPU does, and 2 where neither does.
int64_t sizeClassOf(const Fact& fact) {
  if (!fact.shape) return 2;
  const int64_t count = elementCount(*fact.shape);
  return static_cast<int64_t>(count >= kWebGlLeast) + static_cast<int64_t>(count >= kWebGpuLeast);
}

/// What is computed from a large tensor stays on the GPU. What is computed from small ones may or may not.
TraitValue sizeClassOfInputs(const Subject& subject, const Node& node, int& budget) {
  TraitValue largest = int64_t{0};
  for (const TensorRef input : node.inputs) {
    if (!input) continue;
    const Fact& fact = subject.factOf(input);
    const Node& source = subject.graph->node(input.node);
    TraitValue own = sizeClassOf(fact);
    const bool isOnCpu = source.isPlaceholder() || fact.constant || !fact.knownElements.empty();
    if (!isOnCpu && own.low < 2)
      own = {--budget < 0 ? own.low : std::max(own.low, sizeClassOfInputs(subject, source, budget).low), 2};
    largest = {std::max(largest.low, own.low), std::max(largest.high, own.high)};
    if (largest.low == 2) break;
  }
  return largest;
}

void addTypeTraits(TraitList& list) {
  const DType known = list.operand().dtype;
  if (!list.node.inputs.empty())
    list.add("type", typeOf(known != DType::Unknown ? known : list.node.typeOr("T", list.node.typeOr("SrcT", known))));
  const bool isCast = list.operandIndex < list.node.inputs.size() &&
                      rewrite::isRelabelled(list.view.graph(), list.node.inputs[list.operandIndex]);
  if (isCast) list.add("source", "cast-integers");
  list.add("result-type", typeOf(list.view.output().dtype));
}

void addShapeTraits(TraitList& list) {
  const NodeView& view = list.view;
  const Fact& operand = list.operand();
  const Fact& result = view.output();
  int64_t highest = rankOf(result);
  bool hasEmptyInput = false;
  for (size_t index = 0; index < list.node.inputs.size(); ++index) {
    highest = std::max(highest, rankOf(view.input(index)));
    hasEmptyInput = hasEmptyInput || isEmpty(view.input(index));
  }
  list.add("rank", rankValue(rankOf(operand), highest));
  list.add("result-rank", rankValue(rankOf(result), highest));
  list.add("highest-rank", rankValue(rankOf(operand) < 0 && highest < kUsualRank ? -1 : highest, highest));
  list.add("squeezed-rank", longAxes(operand, highest));
  list.add("squeezed-result-rank", longAxes(result, highest));
  list.add("input", extentOf(operand));
  list.add("result", extentOf(result));
  list.addCount("last-size", sizeOf(operand, -1), 2);
  list.addDivisor("last-size-divisor", sizeOf(operand, -1));
  list.addDivisor("last-result-size-divisor", sizeOf(result, -1));
  list.addDivisor("element-count-divisor", operand.shape ? elementCount(*operand.shape) : -1);
  if (list.node.inputs.size() < 2) return;
  const Fact& other = view.input(list.operandIndex == 0 ? 1 : 0);
  list.add("smallest-input", hasEmptyInput ? "empty" : "filled");
  list.add("other-rank", rankValue(rankOf(other), highest));
  list.add("squeezed-other-rank", longAxes(other, highest));
}

/// Types and counts repeat what the inputs show. Axes and free text have traits of their own, or make no difference.
bool isSpokenFor(const Attribute& attribute) {
  static const std::vector<std::string_view> kNames{"N",       "axis",     "squeeze_dims", "equation", "separator",
                                                    "rewrite", "left_pad", "right_pad",    "shape",    "fused_ops"};
  if (attribute.kind == Attribute::Kind::Type) return attribute.name != "DstT";
  return attribute.name.starts_with('_') || std::ranges::count(kNames, attribute.name) > 0;
}

TraitValue valueOf(const Attribute& attribute) {
  const size_t count = attribute.ints.size() + attribute.floats.size() + attribute.strings.size() +
                       attribute.shapes.size() + attribute.tensors.size();
  if (count == 0) return "empty";
  if (attribute.isList) return "given";
  switch (attribute.kind) {
    case Attribute::Kind::Bool: return attribute.ints.front() != 0 ? "true" : "false";
    case Attribute::Kind::Int:
      if (attribute.name.ends_with("_mask")) return attribute.ints.front() != 0 ? "set" : "clear";
      return attribute.ints.front();
    case Attribute::Kind::Float:
      return {static_cast<float>(attribute.floats.front()), static_cast<float>(attribute.floats.front())};
    case Attribute::Kind::Type: return dtypeName(static_cast<DType>(attribute.ints.front()));
    case Attribute::Kind::String:
      return attribute.strings.front().empty() ? "empty" : std::string_view(attribute.strings.front());
    default: return "given";
  }
}

const std::unordered_multimap<std::string_view, TraitAdder>& addersByOp() {
  static const auto kAdders = [] {
    std::unordered_multimap<std::string_view, TraitAdder> adders;
    for (const auto groups : {mathTraits, movementTraits, windowTraits}) {
      for (const OpTraits& group : groups()) {
        for (const std::string_view op : group.ops) adders.emplace(op, group.add);
      }
    }
    return adders;
  }();
  return kAdders;
}

}  // namespace

Traits traitsOf(const NodeView& view) {
  TraitList list(view);
  addTypeTraits(list);
  addShapeTraits(list);
  int budget = kPlaceBudget;
  // The loader reads a Fill's shape itself, so only its value reaches the kernel.
  const bool takesNoTensor = list.node.op == "Fill" && list.operand().constant;
  list.add("size-class", takesNoTensor ? TraitValue(int64_t{0}) : sizeClassOfInputs(view.subject, list.node, budget));
  for (const Attribute& attribute : list.node.attributes) {
    if (!isSpokenFor(attribute)) list.traits.push_back({attribute.name, valueOf(attribute), true});
  }
  for (auto [adder, end] = addersByOp().equal_range(list.node.op); adder != end; ++adder) adder->second(list);
  return std::move(list.traits);
}

}  // namespace opscope::tfjs
