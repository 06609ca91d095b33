#pragma once

#include "core/frameworks/keras/formats/options.hpp"
#include "core/frameworks/keras/formats/weights.hpp"

namespace opscope::keras {

/// The graph of a model's description, as layers.hpp has it. `release` is the "keras_version" that the file gives.
Graph buildModel(const Json& description, const std::string& release, WeightStore& weights,
                 const std::stop_token& stop);

}  // namespace opscope::keras
