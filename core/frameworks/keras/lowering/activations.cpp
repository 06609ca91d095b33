#include <cctype>
#include <cmath>

#include "core/frameworks/keras/lowering/layer.hpp"

namespace opscope::keras {
namespace {

using ops::UnaryKind;

std::optional<ops::Activation> simpleActivation(const std::string& name, Library library) {
  using enum ops::Activation::Kind;
  if (name == "hard_sigmoid" || name == "hardSigmoid")
    return {{HardSigmoid, library == Library::Keras3 ? 1.0F / 6 : 0.2F, 0.5F}};
  static const std::map<std::string, ops::Activation> kByName{{"linear", {Affine}},
                                                              {"relu", {Relu}},
                                                              {"relu6", {Clip, 0, 6}},
                                                              {"sigmoid", {Sigmoid}},
                                                              {"tanh", {Tanh}},
                                                              {"elu", {Elu}},
                                                              {"softsign", {Softsign}},
                                                              {"softplus", {Softplus}},
                                                              {"hard_tanh", {Clip, -1, 1}},
                                                              {"leaky_relu", {LeakyRelu, 0.2F}},
                                                              {"celu", {Elu}}};
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

Expr namedActivation(const std::string& name, const Expr& x, Library library) {
  if (const std::optional<ops::Activation> simple = simpleActivation(name, library)) return activate(*simple, x);
  static const std::map<std::string, UnaryKind> kUnaries{{"selu", UnaryKind::Selu},
                                                         {"gelu", UnaryKind::Gelu},
                                                         {"gelu_new", UnaryKind::GeluTanh},
                                                         {"exponential", UnaryKind::Exp},
                                                         {"hard_swish", UnaryKind::HardSwish},
                                                         {"hard_silu", UnaryKind::HardSwish}};
  if (const auto found = kUnaries.find(name); found != kUnaries.end()) return unary(found->second, x);
  if (name == "softmax" || name == "log_softmax" || name == "logSoftmax") return softmax(x, -1, name != "softmax");
  if (name == "swish" || name == "silu") return x * unary(UnaryKind::Sigmoid, x);
  if (name == "mish") return x * unary(UnaryKind::Tanh, unary(UnaryKind::Softplus, x));
  if (name == "log_sigmoid") return unary(UnaryKind::Softplus, x * -1) * -1;
  fail("its activation '{}' is a function that opscope does not know, such as one whose code is not in the file", name);
}

Results relu(const Layer& layer) {
  const Expr x = layer.x();
  const double slope = layer.node.floatOr("negative_slope", 0);
  const double threshold = layer.node.floatOr("threshold", 0);
  const double most = layer.node.floatOr("max_value", INFINITY);
  if (slope == 0 && threshold == 0) return clamp(x, 0, most);
  return select(x.like(threshold) < x, clamp(x, 0, most), (x - threshold) * slope);
}

}  // namespace

Expr activated(const Layer& layer, const Expr& x, const char* option) {
  const std::string name = layer.node.stringOr(option, "linear");
  const bool isLayer = !name.empty() && std::isupper(static_cast<unsigned char>(name[0])) != 0;
  return isLayer ? lowerLayer(layer.inner(option, "activation/", x)).at(0) : namedActivation(name, x, layer.library());
}

ops::Activation cellActivation(const Layer& layer, const char* option, const char* usual) {
  const std::string name = layer.node.stringOr(option, usual);
  const std::optional<ops::Activation> simple = simpleActivation(name, layer.library());
  layer.refuseIf(!simple, fmt::format("the {} '{}'", option, name));
  return simple.value_or(ops::Activation());
}

void addActivations(LayerRules& rules) {
  using enum ops::Activation::Kind;
  const auto setting = [](const Layer& layer, const char* option, double usual) {
    return static_cast<float>(layer.node.floatOr(option, usual));
  };
  rules["Activation"] = [](const Layer& layer) { return activated(layer, layer.x()); };
  rules["ReLU"] = relu;
  rules["LeakyReLU"] = [=](const Layer& layer) {
    return activate({LeakyRelu, setting(layer, "negative_slope", setting(layer, "alpha", 0.3))}, layer.x());
  };
  rules["ELU"] = [=](const Layer& layer) { return activate({Elu, setting(layer, "alpha", 1)}, layer.x()); };
  rules["ThresholdedReLU"] = [=](const Layer& layer) {
    return activate({Thresholded, setting(layer, "theta", 1)}, layer.x());
  };
  rules["PReLU"] = [](const Layer& layer) { return binary(ops::BinaryKind::Prelu, layer.x(), layer.weight("alpha")); };
  rules["Softmax"] = [](const Layer& layer) {
    layer.refuseIf(layer.node.intsOr("axis").size() > 1 || layer.optional(kMask), "several axes or a mask");
    return softmax(layer.x(), layer.node.intOr("axis", -1));
  };
  // These change nothing outside training.
  for (const char* op : {"Identity", "Dropout", "SpatialDropout1D", "SpatialDropout2D", "SpatialDropout3D",
                         "GaussianDropout", "GaussianNoise", "AlphaDropout", "ActivityRegularization", "RandomFlip",
                         "RandomRotation", "RandomZoom", "RandomTranslation", "RandomContrast", "RandomBrightness"}) {
    rules[op] = [](const Layer& layer) { return layer.x(); };
  }
}

}  // namespace opscope::keras
