#pragma once

#include "core/runtime/backend.hpp"

// What the backends that wrap a float32 library share.
namespace opscope {

/// Answers about the ops of one kind, and gives nothing for the others.
using OpHandler = std::optional<Offer> (*)(const OpSite&);

/// A refusal unless the op's first input is float32 and all its tensors have shapes and elements.
std::optional<Offer> refuseUnlessPlainFloats(const OpSite& site);
Offer refuseUnknownOp(const OpSite& site);

/// Asks `MakeOffer` about the ops of one kind, where they compute on plain floats.
template <typename Kind, Offer (*MakeOffer)(const OpSite&, const Kind&)>
std::optional<Offer> onFloats(const OpSite& site) {
  const Kind* operation = site.op().as<Kind>();
  if (operation == nullptr) return std::nullopt;
  if (std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return refusal;
  return MakeOffer(site, *operation);
}

/// A backend that is a list of handlers. It takes every view as well.
class HandlerBackend final : public Backend {
 public:
  HandlerBackend(std::string_view backendName, std::vector<OpHandler> handlers)
      : name_(backendName), handlers_(std::move(handlers)) {}

  std::string_view name() const override { return name_; }
  Offer prepare(const OpSite& site) const override;

 private:
  std::string_view name_;
  std::vector<OpHandler> handlers_;
};

/// An offer of a kernel that has nothing to pack.
inline Offer offerKernel(const OpSite& site, std::string name, Kernel kernel) {
  return site.offer(std::move(name), [ready = std::move(kernel)] { return ready; });
}

}  // namespace opscope
