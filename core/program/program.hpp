#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/fact.hpp"

namespace opscope {

using ValueId = int32_t;
using OpId = int32_t;

/// The shapes of an op's outputs, or nothing where they depend on elements that are not known yet.
using Shapes = std::optional<std::vector<Shape>>;

/// What an op computes: its parameters and its shape rule, but no kernel. The families are in ops/.
class Operation {
 public:
  virtual ~Operation() = default;
  virtual std::string_view name() const = 0;
  /// One type for each output. By default there is one output, of the first input's type.
  virtual std::vector<DType> outputTypes(std::span<const Fact> inputs) const;
  /// Called only when every input has a shape. Kernels trust it: it must throw for any operands that do not fit.
  virtual Shapes outputShapes(std::span<const Fact> inputs) const = 0;
  virtual int64_t multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> outputs) const;
  /// True where the output is the first input under another shape.
  virtual bool isView() const { return false; }
  /// False where equal inputs may give different outputs, so that the op must not be folded.
  virtual bool isPure() const { return true; }
};

struct Op {
  std::shared_ptr<const Operation> operation;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::vector<int32_t> nodes;  ///< the graph's nodes that this op does the work of
  std::string label;           ///< for messages: "Conv2D 'block1/conv'"

  /// The parameters, or null where this is another kind of op.
  template <typename T>
  const T* as() const {
    return dynamic_cast<const T*>(operation.get());
  }
};

template <typename... Kinds>
bool isAnyOf(const Op& op) {
  return ((op.as<Kinds>() != nullptr) || ...);
}

/// What we execute: ops in an order in which they can run, specialised to the shapes of the inputs. Ops with only
/// constant inputs have been folded away. A value that has no shape gets one while the program runs.
struct Program {
  std::vector<Fact> values;
  std::vector<Op> ops;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;

  ValueId addValue(Fact fact);
  std::vector<Fact> factsOf(const std::vector<ValueId>& ids) const;
  /// True where all the op's inputs and outputs have shapes.
  bool isStatic(const Op& op) const;
  int64_t multiplyAdds(const Op& op) const;
  /// Drops the ops and constants that no output needs.
  void removeDeadOps();
};

/// The types of the outputs, with their shapes where they follow from the inputs.
std::vector<Fact> inferOutputs(const Operation& operation, std::span<const Fact> inputs);

}  // namespace opscope
