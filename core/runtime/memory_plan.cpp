#include "core/runtime/memory_plan.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace opscope::runtime {
namespace {

/// Hands out ranges of an arena that grows at its end.
class RangeAllocator {
 public:
  int64_t take(int64_t bytes) {
    auto best = free_.end();
    for (auto range = free_.begin(); range != free_.end(); ++range) {
      if (range->second >= bytes && (best == free_.end() || range->second < best->second)) best = range;
    }
    const bool endIsFree = !free_.empty() && free_.rbegin()->first + free_.rbegin()->second == size_;
    if (best == free_.end() && endIsFree) best = std::prev(free_.end());
    const int64_t offset = best == free_.end() ? size_ : best->first;
    if (best != free_.end()) {
      if (best->second > bytes) free_[offset + bytes] = best->second - bytes;
      free_.erase(best);
    }
    size_ = std::max(size_, offset + bytes);
    return offset;
  }

  void giveBack(int64_t offset, int64_t bytes) {
    if (const auto after = free_.find(offset + bytes); after != free_.end()) {
      bytes += after->second;
      free_.erase(after);
    }
    const auto range = free_.emplace(offset, bytes).first;
    if (range != free_.begin() && std::prev(range)->first + std::prev(range)->second == offset) {
      std::prev(range)->second += bytes;
      free_.erase(range);
    }
  }

  int64_t size() const { return size_; }

 private:
  std::map<int64_t, int64_t> free_;  // offset to length
  int64_t size_ = 0;
};

/// Whole cache lines, and never none, so that no two live values start at one address.
int64_t paddedBytes(const Fact& fact) {
  constexpr int64_t kLine = 64;
  return std::max(kLine, (static_cast<int64_t>(checkedByteSize(fact.dtype, *fact.shape)) + kLine - 1) / kLine * kLine);
}

struct Lives {
  std::vector<ValueId> owner;   ///< for a view, the value whose elements it shares
  std::vector<size_t> lastUse;  ///< of the value, or of any view of it; past the last step for an output
  std::vector<bool> isInArena;
};

Lives livesOf(const Program& program, const std::vector<Step>& steps) {
  const size_t count = program.values.size();
  Lives lives{std::vector<ValueId>(count), std::vector<size_t>(count), std::vector<bool>(count)};
  std::iota(lives.owner.begin(), lives.owner.end(), 0);
  const auto use = [&](ValueId id, size_t when) { lives.lastUse[id] = lives.lastUse[lives.owner[id]] = when; };
  for (size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    for (const ValueId input : step.inputs) {
      use(input, index);
      if (step.kind == Step::Kind::Assigns) lives.isInArena[lives.owner[input]] = false;
    }
    for (const ValueId output : step.outputs) {
      if (step.kind == Step::Kind::Views) lives.owner[output] = lives.owner[step.inputs[0]];
      lives.isInArena[output] = step.kind == Step::Kind::Fills && elementSize(program.values[output].dtype) > 0;
      use(output, index);
    }
  }
  for (const ValueId output : program.outputs) use(output, steps.size());
  return lives;
}

}  // namespace

MemoryPlan planMemory(const Program& program, const std::vector<Step>& steps) {
  const Lives lives = livesOf(program, steps);
  std::vector<std::vector<ValueId>> ending(steps.size() + 1);
  MemoryPlan plan{.offsets = std::vector<int64_t>(program.values.size(), MemoryPlan::kNotInArena),
                  .releases = std::vector<std::vector<ValueId>>(steps.size())};
  RangeAllocator allocator;
  for (size_t index = 0; index < steps.size(); ++index) {
    for (const ValueId output : steps[index].outputs) {
      if (lives.isInArena[output]) plan.offsets[output] = allocator.take(paddedBytes(program.values[output]));
      ending[lives.lastUse[output]].push_back(output);
    }
    for (const ValueId id : ending[index]) {
      if (lives.isInArena[id]) allocator.giveBack(plan.offsets[id], paddedBytes(program.values[id]));
      if (!lives.isInArena[lives.owner[id]]) plan.releases[index].push_back(id);
    }
  }
  plan.arenaBytes = allocator.size();
  return plan;
}

}  // namespace opscope::runtime
