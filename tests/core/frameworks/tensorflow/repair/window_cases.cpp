// Cases of the ops on pictures.
#include <array>

#include "tests/core/frameworks/tensorflow/repair/rule_cases.hpp"

namespace opscope::test {
namespace {

using A = Attribute;

void transposedConvolution(OpCase& c) {
  const Shape output{c.between(1, 2), c.between(5, 9), c.between(5, 9), 2};
  const Shape kernel{c.between(1, 4), c.between(1, 4), 2, 3};
  const Shape strides{1, c.between(1, 3), c.between(1, 3), 1};
  const std::string padding = c.padding();
  const auto inputSize = [&](size_t axis) {
    return (output[axis] - (padding == "SAME" ? 1 : kernel[axis - 1])) / strides[axis] + 1;
  };
  c.finish({c.ints(output), c.weight(c.floats(kernel)), c.feed(c.floats({output[0], inputSize(1), inputSize(2), 3}))},
           {A::ofInts("strides", strides), A::ofString("padding", padding)});
}

void batchNorm(OpCase& c) {
  TensorRef x = c.feed(c.floats({1, 4, 5, 4}));
  const std::array before{"Conv2D", "DepthwiseConv2dNative"};
  const int64_t choice = c.between(0, 1);
  x = {c.graph.add({.name = "before",
                    .op = before.at(choice),
                    .inputs = {x, c.weight(c.floats({2, 2, 4, choice == 0 ? 8 : 2}))},
                    .attributes = {A::ofInts("strides", {1, 1, 1, 1}), A::ofString("padding", "SAME")}})};
  const auto channels = [&] { return c.weight(c.floats({8}, 0.5F, 2)); };
  c.finish({x, channels(), channels(), channels(), channels()},
           {A::ofFloat("variance_epsilon", 0.01), A::ofBool("scale_after_normalization", c.coin()),
            A::ofBool("is_training", c.between(0, 3) == 0)});
}

void addWindows(CaseMakers& m) {
  add(m, {"Conv2DBackpropInput"}, transposedConvolution);
  add(m, {"BatchNormWithGlobalNormalization", "FusedBatchNormV3"}, batchNorm);
  add(m, {"Conv2D", "DepthwiseConv2dNative"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 3, 6, 7})), c.weight(c.floats({2, 3, 3, 2}))},
             {A::ofInts("strides", {1, 1, 2, c.between(1, 2)}), A::ofString("padding", c.padding()),
              A::ofString("data_format", "NCHW")});
  });
  add(m, {"_FusedConv2D", "FusedDepthwiseConv2dNative"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({1, 4, 5, 1})), c.weight(c.floats({2, 2, 1, 3})), c.weight(c.floats({3}))},
             {A::ofInts("strides", {1, 1, 1, 1}), A::ofString("padding", c.padding()), A::ofInt("num_args", 1),
              A::ofStrings("fused_ops", {"BiasAdd", c.coin() ? "Elu" : "Tanh"})});
  });
  add(m, {"MaxPool"}, [](OpCase& c) {
    c.finish({c.feed(c.floats(c.picture()))},
             {A::ofInts("ksize", {1, 1, 1, 1}), A::ofInts("strides", {1, c.between(1, 3), 2, 1}),
              A::ofString("padding", c.padding())});
  });
  add(m, {"Conv3D"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 5, 4, 5, 2})), c.weight(c.floats({3, 2, 3, 2, 3}))},
             {A::ofInts("strides", {1, c.between(1, 2), 1, 2, 1}), A::ofString("padding", c.padding())});
  });
  add(m, {"MaxPool3D", "AvgPool3D"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 5, 4, 5, 2}))},
             {A::ofInts("ksize", {1, 3, 2, 3, 1}), A::ofInts("strides", {1, 2, 1, 2, 1}),
              A::ofString("padding", c.padding())});
  });
  add(m, {"Dilation2D"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({1, 6, 7, 2})), c.weight(c.floats({2, 3, 2}))},
             {A::ofInts("strides", {1, c.between(1, 2), 1, 1}), A::ofInts("rates", {1, 1, c.between(1, 2), 1}),
              A::ofString("padding", c.padding())});
  });
  add(m, {"LRN"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({1, 2, 3, 7}))}, {A::ofInt("depth_radius", c.between(1, 3)), A::ofFloat("beta", 0.75)});
  });
}

/// A layout, strides, dilations and padding, for a window of 3 by 2 over a picture of 7 by 8.
class Sliding {
 public:
  Sliding(OpCase& c, bool dilates)
      : isFirst_(c.between(0, 2) == 0),
        strides_{c.between(1, 2), c.between(1, 3)},
        dilations_{dilates ? c.between(1, 2) : 1, dilates ? c.between(1, 2) : 1},
        padding_(c.op == "AvgPool" || c.coin() ? c.padding() : "EXPLICIT") {}

  bool isFirst() const { return isFirst_; }
  Shape laidOut(int64_t batch, int64_t height, int64_t width, int64_t channels) const {
    return isFirst_ ? Shape{batch, channels, height, width} : Shape{batch, height, width, channels};
  }
  Shape input(int64_t channels) const { return laidOut(2, 7, 8, channels); }
  Shape output(int64_t channels) const { return laidOut(2, outputSize(0, 7, 3, 3), outputSize(1, 8, 2, 1), channels); }

  std::vector<Attribute> with(std::vector<Attribute> attributes) const {
    attributes.insert(attributes.end(),
                      {A::ofString("data_format", isFirst_ ? "NCHW" : "NHWC"), A::ofString("padding", padding_),
                       A::ofInts("strides", laidOut(1, strides_[0], strides_[1], 1)),
                       A::ofInts("dilations", laidOut(1, dilations_[0], dilations_[1], 1))});
    if (padding_ == "EXPLICIT")
      attributes.push_back(
          A::ofInts("explicit_paddings", isFirst_ ? Shape{0, 0, 0, 0, 2, 1, 0, 1} : Shape{0, 0, 2, 1, 0, 1, 0, 0}));
    return attributes;
  }

 private:
  int64_t outputSize(size_t axis, int64_t size, int64_t window, int64_t margins) const {
    const int64_t reach = padding_ == "SAME" ? 1 : (window - 1) * dilations_[axis] + 1;
    return (size + (padding_ == "EXPLICIT" ? margins : 0) - reach) / strides_[axis] + 1;
  }

  bool isFirst_;
  Shape strides_;
  Shape dilations_;
  std::string padding_;
};

void fusedConvolution(OpCase& c) {
  const Sliding sliding(c, true);
  const auto channels = [&] { return c.weight(c.floats({4}, 0.5F, 2)); };
  std::vector inputs{c.feed(c.floats(sliding.input(2))), c.weight(c.floats({3, 2, 2, c.op == "_FusedConv2D" ? 4 : 2})),
                     channels()};
  const auto steps =
      c.pick<std::vector<std::string>>({{"BiasAdd", "Add", "Relu"}, {"FusedBatchNorm", "Relu"}, {"BiasAdd", "Prelu"}});
  if (steps[1] == "Add") inputs.push_back(c.feed(c.floats(sliding.output(4))));
  if (steps[1] == "Relu") inputs.insert(inputs.end(), {channels(), channels(), channels()});
  if (steps[1] == "Prelu") inputs.push_back(c.weight(c.floats(sliding.isFirst() ? Shape{4, 1, 1} : Shape{4})));
  c.finish(inputs, sliding.with({A::ofStrings("fused_ops", steps), A::ofInt("num_args", std::ssize(inputs) - 2)}));
}

void addSliding(CaseMakers& m) {
  add(m, {"Conv2D"}, [](OpCase& c) {
    const Sliding sliding(c, true);
    c.finish({c.feed(c.floats(sliding.input(4))), c.weight(c.floats({3, 2, c.pick({1, 2, 4}), 8}))}, sliding.with({}));
  });
  add(m, {"DepthwiseConv2dNative", "DepthwiseConv2d"}, [](OpCase& c) {
    const Sliding sliding(c, true);
    c.finish({c.feed(c.floats(sliding.input(3))), c.weight(c.floats({3, 2, 3, c.between(1, 2)}))}, sliding.with({}));
  });
  add(m, {"Conv2DBackpropInput", "DepthwiseConv2dNativeBackpropInput"}, [](OpCase& c) {
    const Sliding sliding(c, true);
    c.finish({c.ints(sliding.input(3)), c.weight(c.floats({3, 2, 3, 2})),
              c.feed(c.floats(sliding.output(c.op == "Conv2DBackpropInput" ? 2 : 6)))},
             sliding.with({}));
  });
  add(m, {"_FusedConv2D", "_FusedDepthwiseConv2dNative"}, fusedConvolution);
  add(m, {"MaxPool", "AvgPool"}, [](OpCase& c) {
    const Sliding sliding(c, false);
    c.finish({c.feed(c.floats(sliding.input(3), -3, 1))},
             sliding.with({A::ofInts("ksize", sliding.laidOut(1, 3, 2, 1))}));
  });
  add(m, {"MaxPoolV2"}, [](OpCase& c) {
    const Shape window{1, 2, c.between(2, 3), 1};
    c.finish({c.feed(c.floats({1, 4, 5, 4})), c.ints(window), c.ints(window)}, {A::ofString("padding", "VALID")});
  });
  add(m, {"MaxPool"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({1, 2, 3, 6}))},
             {A::ofInts("ksize", {1, 1, 1, 3}), A::ofInts("strides", {1, 1, 1, 3}), A::ofString("padding", "VALID")});
  });
  add(m, {"ExtractImagePatches"}, [](OpCase& c) {
    c.finish({c.feed(c.floats(c.picture()))}, {A::ofInts("ksizes", {1, 2, 3, 1}), A::ofInts("strides", {1, 1, 2, 1}),
                                               A::ofInts("rates", {1, 2, 1, 1}), A::ofString("padding", c.padding())});
  });
  add(m, {"Conv1D"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 9, 2})), c.weight(c.floats({3, 2, 3}))},
             {A::ofInt("stride", c.between(1, 2)), A::ofInt("dilation", 1), A::ofString("padding", c.padding())});
  });
  add(m, {"Conv3D"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({1, 2, 5, 4, 5})), c.weight(c.floats({2, 2, 2, c.seed % 4 == 0 ? 1 : 2, 4}))},
             {A::ofInts("strides", {1, 1, 2, 1, 1}), A::ofInts("dilations", {1, 1, 1, 1, 2}),
              A::ofString("padding", c.padding()), A::ofString("data_format", "NCDHW")});
  });
  add(m, {"Conv3DBackpropInputV2"}, [](OpCase& c) {
    c.finish({c.ints({1, 4, 3, 4, 2}), c.weight(c.floats({3, 2, 2, 2, 3})), c.feed(c.floats({1, 2, 3, 2, 3}))},
             {A::ofInts("strides", {1, 2, 1, 2, 1}), A::ofString("padding", "SAME")});
  });
}

void addPictures(CaseMakers& m) {
  add(m, {"BiasAdd"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 3, 3, 3})), c.weight(c.floats({3}))},
             {A::ofString("data_format", c.pick({"NCHW", "NHWC"}))});
  });
  add(m, {"BiasAddV1"}, [](OpCase& c) { c.finish({c.feed(c.floats({2, 3})), c.weight(c.floats({3}))}); });
  add(m, {"FusedBatchNormV3"}, [](OpCase& c) {
    const bool isVolume = c.coin();
    const auto channels = [&] { return c.weight(c.floats({3}, 0.5F, 2)); };
    c.finish({c.feed(c.floats(Shape(isVolume ? 5 : 4, 3))), channels(), channels(), channels(), channels()},
             {A::ofString("data_format", isVolume ? "NCDHW" : "NCHW"), A::ofBool("is_training", c.coin())});
  });
  add(m, {"SpaceToDepth", "DepthToSpace"}, [](OpCase& c) {
    c.finish({c.feed(c.numbers({1, 8, 2, 4}))}, {A::ofInt("block_size", 2), A::ofString("data_format", "NCHW")});
  });
  add(m, {"SpaceToBatch", "BatchToSpace"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({4, 3, 4, 2})), c.pairs({1, 0, 1, 1})}, {A::ofInt("block_size", 2)});
  });
  add(m, {"ResizeBilinear"}, [](OpCase& c) {
    const int64_t mode = c.between(0, 2);
    c.finish({c.feed(c.numbers(c.picture())), c.ints({c.between(1, 15), c.between(1, 15)})},
             {A::ofBool("align_corners", mode == 1), A::ofBool("half_pixel_centers", mode == 2)});
  });
  add(m, {"CropAndResize"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({2, 5, 6, 2})), c.feed(c.floats({3, 4}, -0.2F, 1.2F)), c.feed(c.integers({3}, 0, 3)),
              c.ints({c.between(1, 4), c.between(1, 4)})},
             {A::ofString("method", c.pick({"bilinear", "nearest"})), A::ofFloat("extrapolation_value", 1.5)});
  });
  add(m, {"ImageProjectiveTransformV2", "ImageProjectiveTransformV3"}, [](OpCase& c) {
    Tensor matrices = c.floats({c.between(1, 2), 8});
    for (int64_t i = 0; i < matrices.size(); ++i) matrices.data<float>()[i] *= i % 8 < 6 ? 1.0F : 0.01F;
    std::vector inputs{c.feed(c.floats({2, 4, 5, 2})), c.feed(matrices), c.ints({4, 3})};
    if (c.op.ends_with('3')) inputs.push_back(c.weight(c.floats({})));
    c.finish(inputs, {A::ofString("interpolation", c.pick({"BILINEAR", "NEAREST"})),
                      A::ofString("fill_mode", c.pick({"CONSTANT", "NEAREST", "REFLECT", "WRAP"}))});
  });
  add(m, {"MaxPoolWithArgmax"}, [](OpCase& c) {
    c.finish({c.feed(c.floats(c.picture()))},
             {A::ofInts("ksize", {1, 3, 2, 1}), A::ofInts("strides", {1, 2, 1, 1}), A::ofString("padding", c.padding()),
              A::ofBool("include_batch_in_index", c.coin())},
             2);
  });
  add(m, {"NonMaxSuppressionV5"}, [](OpCase& c) {
    const auto number = [&](float value) { return c.weight(Tensor::scalar(value)); };
    c.finish({c.feed(c.floats({9, 4}, 0, 1)), c.feed(c.floats({9})), c.integer(8), number(0.3F), number(0), number(0)},
             {A::ofBool("pad_to_max_output_size", c.coin())}, 2);
  });
  add(m, {"NonMaxSuppressionV2"}, [](OpCase& c) {
    c.finish({c.feed(c.floats({9, 4}, 0, 1)), c.feed(c.floats({9})), c.integer(5), c.weight(Tensor::scalar(0.3F))});
  });
}

}  // namespace

void addWindowCases(CaseMakers& m) {
  for (const auto family : {addWindows, addSliding, addPictures}) family(m);
}

CaseMakers casesOfLoneRules() {
  CaseMakers m;
  add(m, {"RFFT"}, [](OpCase& c) { c.finish({c.feed(c.floats({2, 6})), c.ints({c.pick({4, 8})})}); });
  return m;
}

}  // namespace opscope::test
