#include "core/workbench/engine/node_words.hpp"

#include <algorithm>
#include <map>

#include "core/program/ops/control.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/movement.hpp"
#include "core/runtime/work.hpp"

namespace opscope {
namespace {

void addWork(const Program& program, std::vector<NodeReport>& reports) {
  std::map<NodeId, std::vector<OpId>> opsOfNode;
  for (OpId id = 0; id < std::ssize(program.ops); ++id) {
    const Op& op = program.ops[id];
    for (const NodeId node : op.nodes) opsOfNode[node].push_back(id);
    if (const auto* control = op.as<ops::Control>()) {
      for (const ops::Subprogram& inner : control->programs) addWork(*inner, reports);
    }
  }
  for (const auto& [node, ids] : opsOfNode) reports[node].work = describeWork(program, ids);
}

/// True where paths through the model meet: a sum or a concatenation of whole activations.
bool isJoin(const Program& program, const Op& op) {
  const auto* binary = op.as<ops::Binary>();
  const bool isSum = binary != nullptr && binary->kind == ops::BinaryKind::Add;
  if (!isSum && op.as<ops::Concat>() == nullptr) return false;
  const auto isPath = [&](ValueId id) {
    const Fact& fact = program.values[id];
    return !fact.constant && (!isSum || fact.shape == program.values[op.outputs.front()].shape);
  };
  return std::ranges::count_if(op.inputs, isPath) > 1;
}

/// For each op, from 1. A block ends after a join or where a skip connection starts, and holds at least one layer.
std::vector<int> blocksOf(const Program& program) {
  std::vector<int> readers(program.values.size());
  std::vector<bool> isJoined(program.values.size());
  for (const Op& op : program.ops) {
    const bool joins = isJoin(program, op);
    for (const ValueId input : op.inputs) {
      ++readers[input];
      if (joins) isJoined[input] = true;
    }
  }
  const auto forks = [&](ValueId id) { return readers[id] > 1 && !program.values[id].constant; };
  const auto startsSkip = [&](ValueId id) { return forks(id) && isJoined[id]; };
  std::vector<int> blocks;
  blocks.reserve(program.ops.size());
  int block = 1;
  bool hasLayer = false;
  bool isEnding = false;
  for (const Op& op : program.ops) {
    const bool layer = isLayer(program, op);
    // The activation that follows a join still belongs to its block.
    if (isEnding && (layer || std::ranges::any_of(op.inputs, forks))) {
      ++block;
      hasLayer = isEnding = false;
    }
    blocks.push_back(block);
    hasLayer |= layer;
    isEnding |= hasLayer && (isJoin(program, op) || std::ranges::any_of(op.outputs, startsSkip));
  }
  return blocks;
}

/// For each op, from 1. An op that is no layer belongs to the one before it.
std::vector<int> layersOf(const Program& program) {
  std::vector<int> layers;
  layers.reserve(program.ops.size());
  int count = 0;
  for (const Op& op : program.ops) {
    if (isLayer(program, op)) ++count;
    layers.push_back(std::max(count, 1));
  }
  return layers;
}

void addPlaces(const Program& program, std::vector<NodeReport>& reports) {
  constexpr int kFewestBlocks = 3;
  if (program.ops.empty()) return;
  std::vector<int> numbers = blocksOf(program);
  const bool hasBlocks = numbers.back() >= kFewestBlocks;
  if (!hasBlocks) numbers = layersOf(program);
  if (numbers.back() == 1) return;
  for (size_t id = 0; id < numbers.size(); ++id) {
    const Op& op = program.ops[id];
    for (const NodeId node : op.nodes) {
      std::string& place = reports[node].place;
      if (place.empty() || isLayer(program, op))
        place = (hasBlocks ? "block " : "layer ") + std::to_string(numbers[id]);
    }
  }
}

}  // namespace

void putNodesIntoWords(const Program& program, std::vector<NodeReport>& reports) {
  addWork(program, reports);
  addPlaces(program, reports);
}

}  // namespace opscope
