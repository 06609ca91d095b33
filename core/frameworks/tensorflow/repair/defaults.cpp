#include "core/frameworks/tensorflow/repair/defaults.hpp"

#include <set>

namespace opscope::rewrite {

void addDefaults(Node& node) {
  static const std::set<std::string> kConvolutions{"Conv2D", "_FusedConv2D", "DepthwiseConv2dNative",
                                                   "FusedDepthwiseConv2dNative", "Conv3D"};
  const auto fillIn = [&](Attribute attribute) {
    if (node.attribute(attribute.name) == nullptr) node.set(std::move(attribute));
  };
  const bool isVolume = node.op == "Conv3D";
  if (kConvolutions.contains(node.op))
    fillIn(Attribute::ofInts("dilations", std::vector<int64_t>(isVolume ? 5 : 4, 1)));
  if (isVolume || node.op == "DepthToSpace") fillIn(Attribute::ofString("data_format", isVolume ? "NDHWC" : "NHWC"));
  if (node.op == "CropAndResize") fillIn(Attribute::ofString("method", "bilinear"));
  if (node.op == "ImageProjectiveTransformV3") fillIn(Attribute::ofString("fill_mode", "CONSTANT"));
  if (node.op.starts_with("FusedBatchNorm")) fillIn(Attribute::ofFloat("epsilon", 0.0001));
}

}  // namespace opscope::rewrite
