#pragma once

#include "core/graph/graph.hpp"

// Weights that take less room than float32. They are recognised by their values, so they are found again after
// transposes and reshapes, and however their dialect decodes them.
namespace opscope::convert {

/// Which small forms a model's file uses at all. A model without any is written without any.
struct Storage {
  bool hasHalves = false;
  bool hasLevels = false;

  static Storage of(const Graph& graph);
};

/// A float32 weight in fewer bytes, with nothing lost but rounding.
struct SmallWeight {
  /// Float16; or UInt8 or UInt16, with one scale and an offset; or Int8, with a scale for each slice along an axis.
  Tensor stored;
  Quantization quantization;  ///< empty for Float16
};

std::optional<SmallWeight> asHalves(const Tensor& weight);
/// UInt8 or UInt16, with one scale and an offset.
std::optional<SmallWeight> asLevels(const Tensor& weight);
/// Int8 from -127 to 127 without a zero point, with one scale, or one for each slice along the axis.
std::optional<SmallWeight> asSymmetricLevels(const Tensor& weight, std::optional<int64_t> axis);
/// The smallest of those forms that the storage has and the weight fits. Nothing for a weight of a few elements.
std::optional<SmallWeight> smallFormOf(const Tensor& weight, const Storage& storage);

}  // namespace opscope::convert
