#include "core/runtime/float_backend.hpp"

#include <algorithm>

#include "core/tensor/error.hpp"

namespace opscope {

std::optional<Offer> refuseUnlessPlainFloats(const OpSite& site) {
  if (site.input(0).dtype != DType::Float32) return Offer::refuse("it computes in float32 only");
  if (!site.program().isStatic(site.op())) return Offer::refuse("it needs the output's shape before the run");
  const auto isEmpty = [&](ValueId value) { return elementCount(*site.program().values[value].shape) == 0; };
  if (std::ranges::any_of(site.op().inputs, isEmpty) || std::ranges::any_of(site.op().outputs, isEmpty)) {
    return Offer::refuse("it takes no tensor of size zero");
  }
  return std::nullopt;
}

Offer refuseUnknownOp(const OpSite& site) {
  return Offer::refuse(fmt::format("it has no {} kernel", site.op().operation->name()));
}

Offer HandlerBackend::prepare(const OpSite& site) const {
  if (site.op().operation->isView()) return site.offerView();
  for (const OpHandler handler : handlers_) {
    if (std::optional<Offer> offer = handler(site)) return std::move(*offer);
  }
  return refuseUnknownOp(site);
}

}  // namespace opscope
