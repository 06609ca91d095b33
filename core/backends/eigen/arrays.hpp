#pragma once

#include <Eigen/Core>

namespace opscope::eigen {

/// Floats in a row, which Eigen does not own.
using In = Eigen::Map<const Eigen::ArrayXf>;
using Out = Eigen::Map<Eigen::ArrayXf>;

}  // namespace opscope::eigen
