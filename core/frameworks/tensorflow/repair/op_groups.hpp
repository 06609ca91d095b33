#pragma once

#include <string>
#include <vector>

namespace opscope::rewrite {

/// Each element of the result comes from the same place of the operands, which broadcast.
const std::vector<std::string>& elementwiseOps();
/// (x, axes). ArgMax and ArgMin are among them.
const std::vector<std::string>& reductionOps();

}  // namespace opscope::rewrite
