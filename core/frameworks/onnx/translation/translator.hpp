#pragma once

#include "core/convert/translator.hpp"

namespace opscope::onnx {

const convert::Translator& translator();

}  // namespace opscope::onnx
