#include "core/framework/dialect.hpp"

#include <fmt/core.h>

namespace opscope {

std::string Dialect::whyNotMadeFrom(const Dialect& source) const {
  if (writer() == nullptr || repairRules() == nullptr) {
    return fmt::format(
        "opscope does not write {} files. Change the model that one is converted from, and convert it again.", name());
  }
  if (&source == this) return {};
  return fmt::format("opscope does not turn {} models into ones for {}. Repair the model that this one came from.",
                     source.name(), name());
}

}  // namespace opscope
