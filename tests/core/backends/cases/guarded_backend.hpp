#pragma once

#include "core/runtime/backend.hpp"

namespace opscope::test {

/// Runs another backend's kernels on copies of their tensors, which lie between margins of NaN. The outputs start as
/// NaN too. A kernel that writes to a margin or to an input makes the run throw; one that uses a margin, or leaves an
/// element unwritten, spoils its result.
class GuardedBackend final : public Backend {
 public:
  explicit GuardedBackend(const Backend& inner) : inner_(inner) {}

  std::string_view name() const override { return inner_.name(); }
  Offer prepare(const OpSite& site) const override;
  void optimize(Program& program, const Evaluator& evaluator) const override { inner_.optimize(program, evaluator); }

 private:
  const Backend& inner_;
};

}  // namespace opscope::test
