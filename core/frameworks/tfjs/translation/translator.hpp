#pragma once

#include "core/convert/translator.hpp"

namespace opscope::tfjs {

/// Writes any program as a graph model. It uses TensorFlow's ops freely, since the repair rules mend what a backend
/// or a release lacks.
const convert::Translator& translator();

}  // namespace opscope::tfjs
