// The words are those of packaging/tfjs/survey/layers/layer_kinds.py.
#include "core/frameworks/tfjs/targets/layers/layer_call.hpp"

#include <algorithm>

#include "core/frameworks/keras/layers.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tfjs {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kInner = "layer.";
constexpr const char* kOther = "other";
constexpr size_t kLongestWord = 40;

bool has(const Words& words, std::string_view word) { return std::ranges::count(words, word) > 0; }
bool isWrapper(const Node& layer) { return layer.op == "Bidirectional" || layer.op == "TimeDistributed"; }
std::string wordOf(bool value) { return value ? "true" : "false"; }

bool allAre(const Attribute& option, int64_t number) {
  return option.strings.empty() && std::ranges::all_of(option.ints, [&](int64_t one) { return one == number; }) &&
         std::ranges::all_of(option.floats, [&](double one) { return one == static_cast<double>(number); });
}

/// -1 where it is not known, or the inputs differ in it. A recurrent layer's states do not count.
int64_t rankOf(const LayerCall& call) {
  const auto rank = [](const Fact& fact) { return fact.knownShape() ? std::ssize(*fact.knownShape()) : -1; };
  if (call.inputs.empty()) return -1;
  const int64_t first = rank(call.inputs[0]);
  const bool isShared = std::ranges::all_of(call.inputs, [&](const Fact& input) { return rank(input) == first; });
  return isShared || isRecurrentLayer(call.layer.op) ? first : -1;
}

std::string wordOfAxes(const std::vector<int64_t>& axes, int64_t rank) {
  Words words;
  for (const int64_t given : axes) {
    const int64_t axis = given < 0 ? given + rank : given;
    words.emplace_back(axis == rank - 1 ? "last" : (axis > 0 && axis < rank ? "inner" : "outside"));
  }
  return joined(words, ",");
}

/// What the call's tensors say, in the form of options.
std::map<std::string, std::string> circumstancesOf(const LayerCall& call) {
  const Fact first = call.inputs.empty() ? Fact() : call.inputs[0];
  const int64_t rank = rankOf(call);
  const bool areAllMasked = call.masks == call.inputs.size() || isRecurrentLayer(call.layer.op);
  const auto differs = [&](const Fact& input) { return input.knownShape() != first.knownShape(); };
  return {{"rank", rank < 0 ? "not known or mixed" : std::to_string(rank)},
          {"inputs", call.inputs.size() == 1 ? "1" : "n"},
          {"mask", call.masks == 0 || areAllMasked ? wordOf(call.masks > 0) : "on some inputs"},
          {"type", std::string(dtypeName(first.dtype))},
          {"broadcast", wordOf(std::ranges::any_of(call.inputs, differs))},
          {"writer", keras::libraryOf(call.layer) == keras::Library::TensorFlowJs ? "tfjs" : "keras"}};
}

std::string wordOfOption(const LayerCall& call, const std::string& name, const Words& tried) {
  const Attribute* option = call.layer.attribute(name);
  if (option == nullptr && isWrapper(call.layer)) option = call.layer.attribute(std::string(kInner) + name);
  if (option == nullptr) return tried.front();
  if (!option->strings.empty())
    return has(tried, kOther) && !has(tried, option->strings[0]) ? kOther : option->strings[0];
  if (option->kind == Attribute::Kind::Bool) return wordOf(!allAre(*option, 0));
  if (name == "axis" || name == "axes") return wordOfAxes(option->ints, rankOf(call));
  for (const int64_t number : {0, 1}) {
    if (has(tried, std::to_string(number)) && allAre(*option, number)) return std::to_string(number);
  }
  return "n";
}

/// An option that is set although the survey never set it. TF.js passes over those that it does not know.
std::optional<std::string> untriedOption(const LayerCall& call, const SurveyedLayer& surveyed) {
  for (const Attribute& option : call.layer.attributes) {
    const std::string& name = option.name;
    const bool isKnown =
        surveyed.options.contains(name) || surveyed.sizes.contains(name) || layerFacts().ignoredOptions.contains(name);
    const bool isInner = isWrapper(call.layer) && (name == "layer" || name.starts_with(kInner));
    if (!isKnown && !isInner && !allAre(option, 0) && (name != "dtype" || option.strings != Words{"float32"}))
      return name;
  }
  return std::nullopt;
}

Fact withoutTime(const Fact& fact) {
  PartialShape shape = fact.knownShape();
  if (shape && shape->size() > 1) shape->erase(shape->begin() + 1);
  Fact step{.dtype = fact.dtype};
  step.setKnownShape(std::move(shape));
  return step;
}

LayerCall innerCallOf(const LayerCall& wrapper) {
  LayerCall inner = wrapper;
  inner.layer = {.op = wrapper.layer.stringOr("layer", ""), .version = wrapper.layer.version};
  for (Attribute option : wrapper.layer.attributes) {
    // Whether masked steps give zeros is in the wrapper's row.
    if (!option.name.starts_with(kInner) || option.name.ends_with("zero_output_for_mask")) continue;
    option.name.erase(0, kInner.size());
    inner.layer.attributes.push_back(std::move(option));
  }
  if (wrapper.layer.op != "TimeDistributed") return inner;
  std::ranges::transform(inner.inputs, inner.inputs.begin(), withoutTime);
  inner.output = withoutTime(inner.output);
  return inner;
}

/// Those that the layer's own row leaves out.
void addActivations(const LayerCall& call, std::vector<LayerCall>& calls) {
  const auto surveyed = layerFacts().layers.find(call.layer.op);
  if (surveyed == layerFacts().layers.end()) return;
  for (const auto& [name, tried] : surveyed->second.options) {
    if (!name.ends_with("activation") || wordOfOption(call, name, tried) != kOther) continue;
    Fact value = call.output;
    if (isRecurrentLayer(call.layer.op)) value = {.dtype = DType::Float32, .partialShape = Shape{-1, -1}};
    Node layer{.op = "Activation", .version = call.layer.version};
    layer.set(Attribute::ofString("activation", call.layer.stringOr(name, "linear")));
    calls.push_back({std::move(layer), {value}, value});
  }
}

}  // namespace

bool isRecurrentLayer(std::string_view op) {
  return op == "LSTM" || op == "GRU" || op == "SimpleRNN" || op == "Bidirectional";
}

std::vector<LayerCall> callsOf(const NodeView& view) {
  LayerCall own{.layer = view.node(), .output = view.output()};
  const Words roles = own.layer.strings(keras::kOperands);
  for (size_t i = 0; i < roles.size(); ++i) {
    if (roles[i].starts_with(keras::kMask)) {
      ++own.masks;
    } else if (roles[i] == keras::kInput || !view.graph().node(own.layer.inputs[i].node).isConstant()) {
      own.inputs.push_back(view.input(i));
    }
  }
  std::vector<LayerCall> calls{own};
  for (; isWrapper(own.layer); calls.push_back(own)) own = innerCallOf(own);
  addActivations(own, calls);
  return calls;
}

RowMatch findRow(const LayerCall& call) {
  const std::string& op = call.layer.op;
  const auto found = layerFacts().layers.find(op);
  if (found == layerFacts().layers.end()) return {.description = "the layer " + op};
  const SurveyedLayer& surveyed = found->second;
  const auto shown = [](const std::string& word) { return printable(word.substr(0, kLongestWord)); };
  if (const std::optional<std::string> name = untriedOption(call, surveyed))
    return {.description = fmt::format("{} with this value of {}", op, shown(*name))};

  static const std::map<std::string, std::string> kUsual{{"inputs", "1"}, {"mask", "false"}, {"type", "float32"}};
  const std::map<std::string, std::string> circumstances = circumstancesOf(call);
  for (const auto& [name, usual] : kUsual) {
    if (!surveyed.options.contains(name) && circumstances.at(name) != usual)
      return {.description = fmt::format("{} with {}={}", op, name, circumstances.at(name))};
  }
  Words words;
  Words unusual;
  for (const auto& [name, tried] : surveyed.options) {
    words.push_back(circumstances.contains(name) ? circumstances.at(name) : wordOfOption(call, name, tried));
    if (words.back() == tried.front() || words.back() == kOther || name == "writer") continue;
    unusual.push_back(words.back() == "n" ? name : fmt::format("{}={}", name, shown(words.back())));
  }
  const auto row = surveyed.rows.find(joined(words, " "));
  return {row == surveyed.rows.end() ? nullptr : &row->second,
          unusual.empty() ? op : fmt::format("{} with {}", op, joined(unusual))};
}

}  // namespace opscope::tfjs
