#pragma once

#include <functional>

#include "core/program/builder.hpp"
#include "core/runtime/workers.hpp"

namespace opscope {

/// Runs one step. The outputs are allocated, with old content, and never overlap the inputs. Only where the shape
/// rule gives nothing even for known inputs do they arrive absent, for the kernel to assign.
using Kernel = std::function<void(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers)>;

/// A backend's answer about one op: a step, or a refusal.
struct Offer {
  std::string kernel;            ///< for people: "conv 1x1 + add + clamp"
  std::vector<OpId> ops;         ///< the ops that the step covers, in order. It runs in the place of the last.
  std::vector<ValueId> inputs;   ///< what the kernel is handed. Leave out the constants that `build` has packed.
  std::vector<ValueId> outputs;  ///< whatever else the covered ops make must have no other reader
  /// Packs the weights. It is not called just to draw a badge, and is called while the program is still there.
  /// An offer without it is a view: its output shares the elements of its first input.
  std::function<Kernel()> build;
  std::string refusal;  ///< why not, as a clause: "it needs constant weights"

  explicit operator bool() const { return refusal.empty(); }
  static Offer refuse(std::string reason) { return {.refusal = std::move(reason)}; }
};

/// Who reads each value, and which ops a step has taken.
struct PlanState {
  PlanState(const Program& source, bool fusesNodes, int threadCount);

  const Program& program;
  bool fuse;
  int threads;
  std::vector<std::vector<OpId>> readers;
  std::vector<bool> isOutput;
  std::vector<bool> taken;
};

/// The op that a backend is asked about, in its program. All its inputs have shapes. Cheap to copy.
class OpSite {
 public:
  OpSite(const PlanState& state, OpId id) : state_(&state), id_(id) {}

  OpId id() const { return id_; }
  const Op& op() const { return program().ops[id_]; }
  const Program& program() const { return state_->program; }
  int threads() const { return state_->threads; }
  const Fact& input(size_t index) const { return program().values[op().inputs.at(index)]; }
  const Fact& output(size_t index = 0) const { return program().values[op().outputs.at(index)]; }

  /// The op that may be fused after this one: the only reader of its only output, with known shapes, and not yet
  /// taken. With fusion off, it must also come from the same node.
  std::optional<OpSite> next() const;

  /// A step of this op alone, which is handed all the op's inputs.
  Offer offer(std::string kernel, std::function<Kernel()> build) const;
  /// For an op that `isView`.
  Offer offerView() const;

 private:
  const PlanState* state_;
  OpId id_;
};

class Backend {
 public:
  virtual ~Backend() = default;
  virtual std::string_view name() const = 0;
  /// The one call behind badges, fusion and fallback. It must not read the elements of large constants.
  virtual Offer prepare(const OpSite& site) const = 0;
  /// Rewrites the whole program before planning, keeping its inputs and outputs. Called for the first backend of the
  /// chain, with fusion on.
  virtual void optimize(Program& /*program*/, const Evaluator& /*evaluator*/) const {}
};

}  // namespace opscope
