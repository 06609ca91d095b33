#pragma once

#include "core/program/ops/image.hpp"

namespace opscope::reference {

void transform(const ops::Transform& op, std::span<const Tensor> inputs, std::span<Tensor> outputs);
void rotateWithOffset(const ops::RotateWithOffset& op, std::span<const Tensor> inputs, std::span<Tensor> outputs);
void cropAndResize(const ops::CropAndResize& op, std::span<const Tensor> inputs, std::span<Tensor> outputs);
void flipLeftRight(const ops::FlipLeftRight& op, std::span<const Tensor> inputs, std::span<Tensor> outputs);
void suppress(const ops::NonMaxSuppression& op, std::span<const Tensor> inputs, std::span<Tensor> outputs);
void suppressByWeight(const ops::WeightedNonMaxSuppression& op, std::span<const Tensor> inputs,
                      std::span<Tensor> outputs);

}  // namespace opscope::reference
