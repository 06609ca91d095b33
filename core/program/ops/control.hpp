#pragma once

#include "core/program/program.hpp"

// Ops that decide what runs. The runtime carries them out itself, whatever the backend.
namespace opscope::ops {

using Subprogram = std::shared_ptr<const Program>;

/// Its results are worked out while lowering, from the programs or values that it chooses between.
struct Control : Operation {
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const final;
  Shapes outputShapes(std::span<const Fact> inputs) const final;
  bool isPure() const final { return false; }

  std::vector<Fact> results;
  std::vector<Subprogram> programs;
};

/// (carried..., captured...). Its programs, the condition and the body, take all of them; the body gives the carried.
struct While final : Control {
  std::string_view name() const override { return "While"; }
};

/// (index, arguments...). An index out of range takes the last program.
struct Branch final : Control {
  std::string_view name() const override { return "Branch"; }
};

/// (stack, index, row [1, ...]) writes the row into the stack itself. Only for a value that a loop carries, and that
/// nothing else in its body reads.
struct WriteRow final : Control {
  explicit WriteRow(const Fact& stack) { results = {stack}; }
  std::string_view name() const override { return "WriteRow"; }
};

/// (x, condition) gives x where the condition is true, and otherwise an absent tensor, whose readers are skipped.
struct Gate final : Control {
  std::string_view name() const override { return "Gate"; }
};

/// (x...) gives the first that is not absent, and its index.
struct Merge final : Control {
  std::string_view name() const override { return "Merge"; }
};

}  // namespace opscope::ops
