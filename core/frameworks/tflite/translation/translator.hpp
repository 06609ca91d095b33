#pragma once

namespace opscope::convert {
class Translator;
}

namespace opscope::tflite {

/// Writes builtins only, each at the lowest version that serves. Recurrent layers become WHILE loops, since TFLite's
/// own keep their state from run to run, and LiteRT.js does not load them.
const convert::Translator& translator();

}  // namespace opscope::tflite
