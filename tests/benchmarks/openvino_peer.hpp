#pragma once

#include <functional>
#include <string>

namespace opscope::benchmark {

/// One fp32 inference of a TFLite file on OpenVINO's CPU plugin, whose C library the environment variable
/// OPENVINO_LIBRARY names. The input is the fixed pattern.
std::function<void()> openVinoInference(const std::string& model, int threads);

}  // namespace opscope::benchmark
