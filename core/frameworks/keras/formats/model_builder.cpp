#include "core/frameworks/keras/formats/model_builder.hpp"

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>

#include "core/formats/reading.hpp"
#include "core/frameworks/keras/dialect.hpp"
#include "core/frameworks/keras/formats/calls.hpp"
#include "core/frameworks/keras/formats/masks.hpp"
#include "core/frameworks/keras/layers.hpp"
#include "core/graph/node_names.hpp"
#include "core/tensor/limits.hpp"
#include "core/tensor/text.hpp"

namespace opscope::keras {
namespace {

/// A tensor, with the mask that goes along with it.
struct Flowing {
  std::string role = kInput;
  TensorRef tensor;
  TensorRef mask;
};
using Flows = std::vector<Flowing>;

const Json& optionsOf(const Json& layer) { return memberOf(layer, "config"); }

/// Null for a layer that is no model. Early Sequential models have the list as their options.
const Json& layersOf(const Json& model) {
  return optionsOf(model).is_array() ? optionsOf(model) : memberOf(optionsOf(model), "layers");
}

bool isModel(const Json& layer) {
  return layersOf(layer).is_array() &&
         (memberOf(layer, "class_name") == "Sequential" || optionsOf(layer).contains("output_layers"));
}

std::string nameOf(const Json& layer) {
  return textOf(layer.contains("name") ? memberOf(layer, "name") : memberOf(optionsOf(layer), "name"));
}

std::string opOf(const Json& layer) {
  const std::string op = textOf(memberOf(layer, "class_name"));
  if (op == "TFOpLambda") return "tf." + textOf(memberOf(optionsOf(layer), "function"));
  if (op == "Const" || op == "Placeholder" || op.empty()) return "layers." + op;
  return textOf(memberOf(layer, "module")).find(".ops") != std::string::npos ? "ops." + op : op;
}

int32_t outputCount(const Node& layer) {
  const bool isTwoWay = layer.op == "Bidirectional";
  const std::string prefix = isTwoWay ? "layer." : "";
  const int32_t ways = isTwoWay ? 2 : 1;
  const int32_t states = layer.stringOr("layer", layer.op) == "LSTM" ? 2 : 1;
  const int32_t results = isTwoWay && layer.attribute("merge_mode") == nullptr ? 2 : 1;
  return results + (layer.boolOr(prefix + "return_state", false) ? ways * states : 0) +
         (layer.boolOr("call.return_attention_scores", false) ? 1 : 0);
}

/// Each layer's place, within that of its model.
std::vector<LayerPlace> placesOf(const Json& layers, const LayerPlace& model) {
  std::vector<LayerPlace> places;
  std::map<std::string, int64_t> counts;
  for (const Json& layer : layers) {
    const std::string kind = snakeCase(opOf(layer));
    const int64_t earlier = counts[kind]++;
    LayerPlace& place = places.emplace_back(LayerPlace{model.names, nameOf(memberOf(optionsOf(layer), "layer"))});
    place.names.push_back(nameOf(layer));
    place.classPath = model.classPath + "/layers/" + kind + (earlier == 0 ? "" : '_' + std::to_string(earlier));
  }
  return places;
}

class ModelBuilder {
 public:
  ModelBuilder(Library library, WeightStore& weights, std::stop_token stop)
      : library_(library), weights_(weights), stop_(std::move(stop)) {}

  Graph build(const Json& model) {
    for (const Flowing& output : callModel(model, {}, {})) addOutput(output.tensor);
    return std::move(graph_);
  }

 private:
  class Wiring;

  /// One that ends a nested model has that model's name, as in Keras. Its layer's name then serves as its key.
  void addOutput(TensorRef tensor) {
    Endpoint& output = graph_.outputs.emplace_back(Endpoint{tensor});
    const auto model = modelsEndingAt_.extract(tensor);
    Node& node = graph_.nodes[tensor.node];
    if (model && !node.isPlaceholder() && tensor.port < std::ssize(node.outputs))
      output.key = std::exchange(node.outputs[tensor.port].name, tensorNames_.fresh(model.mapped()));
  }

  /// Without inputs, the model makes its own.
  Flows callModel(const Json& model, const LayerPlace& place, Flows inputs);

  Flows callSequential(const Json& model, const LayerPlace& place, Flows flows) {
    const Json& layers = layersOf(model);
    const std::vector<LayerPlace> places = placesOf(layers, place);
    for (size_t i = 0; i < layers.size(); ++i) {
      const bool isInput = opOf(layers[i]) == "InputLayer";
      if (flows.empty() && !isModel(layers[i]))
        flows = {addInput(layers[i], model, nameOf(layers[i]) + (isInput ? "" : "_input"))};
      if (!isInput) flows = callLayer(layers[i], places[i], flows, nullptr);
    }
    return flows;
  }

  /// The shape is in the layer's options, or else in what its model was built with.
  Flowing addInput(const Json& layer, const Json& model, const std::string& name) {
    Node stated;
    addOptions(optionsOf(layer), "", stated);
    addOptions(optionsOf(model), "model.", stated);
    addOptions(memberOf(model, "build_config"), "model.", stated);
    DeclaredShape shape;
    for (const char* option : {"batch_shape", "batch_input_shape", "model.build_input_shape", "model.input_shape"}) {
      if (!shape && stated.attribute(option) != nullptr) shape = stated.intsOr(option);
    }
    checkRank(shape.value_or(Shape()).size());
    Node input = makePlaceholder(nodeNames_.fresh(name),
                                 dtypeNamed(stated.stringOr("dtype", "")).value_or(DType::Float32), shape);
    input.outputs[0].name = tensorNames_.fresh(name);
    const TensorRef tensor{graph_.add(std::move(input))};
    graph_.inputs.push_back({tensor});
    return {.tensor = tensor};
  }

  Flows callLayer(const Json& layer, const LayerPlace& place, const Flows& arguments, const Json* keywords) {
    checkStop(stop_);
    checkNodeCount(++calls_);
    const Json& inner = memberOf(optionsOf(layer), "layer");
    if (!isModel(layer) && (opOf(layer) != "TimeDistributed" || !isModel(inner))) {
      Node node{.op = opOf(layer)};
      addOptions(optionsOf(layer), "", node);
      if (keywords != nullptr) addOptions(*keywords, "call.", node);
      return addNode(std::move(node), place, arguments, true);
    }
    Flows results = isModel(layer) ? callModel(layer, place, arguments) : callAtEachTime(inner, place, arguments);
    if (results.size() == 1) modelsEndingAt_[results[0].tensor] = place.names.back();
    return results;
  }

  Flows callAtEachTime(const Json& model, LayerPlace place, const Flows& arguments) {
    Flows results = addNode({.op = kJoinTime}, place, arguments, false);
    place.classPath += "/layer";
    results = callModel(model, place, results);
    results.insert(results.begin(), arguments.begin(), arguments.end());
    return addNode({.op = kPartTime}, place, results, false);
  }

  /// A layer that is called again, also from another model, has the same weights.
  const Flows& weightsOf(const LayerPlace& place, const Node& layer) {
    const auto [entry, isNew] = weightsByPlace_.try_emplace(place.classPath);
    if (!isNew) return entry->second;
    for (Weight& weight : weights_.take(place, layer)) {
      weight.constant.name = nodeNames_.fresh(joined(place.names, "/") + '/' + weight.role);
      entry->second.push_back({weight.role, {graph_.add(std::move(weight.constant))}});
    }
    Flows& ofName = weightsByName_[{place.names.back(), layer.op}];
    return entry->second.empty() ? entry->second = ofName : ofName = entry->second;
  }

  Flows addNode(Node node, const LayerPlace& place, Flows operands, bool hasWeights) {
    node.version = static_cast<int32_t>(library_);
    const TensorRef firstMask = operands.empty() ? TensorRef() : operands[0].mask;
    size_t masks = 0;
    for (size_t i = 0, count = operands.size(); i < count && readsMasks(node); ++i) {
      if (!operands[i].mask) continue;
      operands.push_back({fmt::format("{} {}", kMask, i), operands[i].mask});
      ++masks;
    }
    if (hasWeights) std::ranges::copy(weightsOf(place, node), std::back_inserter(operands));
    Attribute roles = Attribute::ofStrings(kOperands, {});
    for (const Flowing& operand : operands) {
      node.inputs.push_back(operand.tensor);
      roles.strings.push_back(operand.role);
    }
    node.set(std::move(roles));
    const auto id = static_cast<NodeId>(graph_.nodes.size());
    Flows results(outputCount(node));
    for (int32_t port = 0; port < std::ssize(results); ++port) results[port].tensor = {id, port};
    if (keepsMask(node)) results[0].mask = firstMask;
    node.outputs.resize(results.size());
    if (makesMask(node, masks)) {
      results[0].mask = {id, static_cast<int32_t>(results.size())};
      node.outputs.emplace_back();
    }
    name(node, place);
    graph_.add(std::move(node));
    return results;
  }

  /// A tensor has its layer's own name, unless an earlier one has that.
  void name(Node& node, const LayerPlace& place) {
    const std::string path = joined(place.names, "/");
    const int64_t calls = ++callCounts_[path];
    const std::string suffix = calls == 1 ? "" : fmt::format(" (call {})", calls);
    node.name = nodeNames_.fresh(path + suffix);
    const bool isFirstOfName = ++callCounts_['/' + place.names.back()] == calls;
    const std::string tensor = tensorNames_.fresh(isFirstOfName ? place.names.back() + suffix : node.name);
    for (size_t port = 0; port < node.outputs.size(); ++port)
      node.outputs[port].name = port == 0 ? tensor : fmt::format("{}:{}", tensor, port);
  }

  Library library_;
  WeightStore& weights_;
  std::stop_token stop_;
  Graph graph_;
  NodeNames nodeNames_;
  NodeNames tensorNames_;
  size_t calls_ = 0;
  std::map<std::string, int64_t> callCounts_;
  std::map<std::string, Flows> weightsByPlace_;
  std::map<std::pair<std::string, std::string>, Flows> weightsByName_;
  std::map<TensorRef, std::string> modelsEndingAt_;  ///< the outermost one's name
};

/// Makes the calls of one functional model, each as soon as its arguments are there.
class ModelBuilder::Wiring {
 public:
  Wiring(ModelBuilder& builder, const Json& model, const LayerPlace& place)
      : builder_(builder), model_(model), layers_(layersOf(model)), places_(placesOf(layers_, place)) {
    for (size_t layer = 0; layer < layers_.size(); ++layer) {
      layerNamed_[nameOf(layers_[layer])] = layer;
      int64_t number = 0;
      for (const Json& inbound : memberOf(layers_[layer], "inbound_nodes"))
        pending_.push_back({layer, number++, readCall(inbound)});
    }
    for (const Pending& pending : pending_) {
      for (const Argument& argument : pending.call.arguments) noteNumber(argument.source);
    }
    for (const Reference& output : endsOf("output_layers")) noteNumber(output);
  }

  Flows run(const Flows& given) {
    const std::vector<Reference> inputs = endsOf("input_layers");
    for (size_t i = 0; i < inputs.size(); ++i) {
      const size_t layer = keyOf(inputs[i]).first;
      if (!given.empty() && i >= given.size()) fail("it is called with too few inputs. Save the model again");
      made_[{layer, 0}] = {given.empty() ? builder_.addInput(layers_[layer], model_, inputs[i].layer) : given[i]};
    }
    for (; !pending_.empty(); pending_.pop_front()) tryCall(std::move(pending_.front()));
    Flows outputs;
    for (const Reference& output : endsOf("output_layers")) outputs.push_back(valueOf(output));
    return outputs;
  }

 private:
  using Key = std::pair<size_t, int64_t>;  ///< a layer, and one of its calls
  struct Pending {
    size_t layer;
    int64_t number;
    LayerCall call;
    size_t readyArguments = 0;
  };

  std::vector<Reference> endsOf(const char* kind) const { return referencesIn(memberOf(optionsOf(model_), kind)); }

  /// Some releases count a nested model's calls from 1.
  void noteNumber(const Reference& reference) {
    int64_t& first = firstNumbers_.try_emplace(reference.layer, 1).first->second;
    if (reference.call < 1) first = 0;
  }

  Key keyOf(const Reference& reference) {
    const auto layer = layerNamed_.find(reference.layer);
    if (layer == layerNamed_.end())
      fail("it uses the layer '{}', which it does not have. Save the model again", reference.layer);
    return {layer->second, reference.call - (isModel(layers_[layer->second]) ? firstNumbers_[reference.layer] : 0)};
  }

  Flowing valueOf(const Reference& reference) {
    const auto found = made_.find(keyOf(reference));
    if (found == made_.end() || found->second.empty())
      fail("the layer '{}' is never called, or feeds itself in a cycle. Save the model again", reference.layer);
    if (reference.output >= 0 && reference.output < std::ssize(found->second)) return found->second[reference.output];
    // How many outputs a custom layer has shows only in how it is used.
    return {
        .tensor = {found->second[0].tensor.node, static_cast<int32_t>(std::clamp<int64_t>(reference.output, 0, 255))}};
  }

  void tryCall(Pending pending) {
    const std::vector<Argument>& arguments = pending.call.arguments;
    for (; pending.readyArguments < arguments.size(); ++pending.readyArguments) {
      const Argument& argument = arguments[pending.readyArguments];
      if (argument.constant || made_.contains(keyOf(argument.source))) continue;
      const Key awaited = keyOf(argument.source);
      return waiting_[awaited].push_back(std::move(pending));
    }
    const LayerPlace& place = places_[pending.layer];
    Flows flows;
    for (const Argument& argument : arguments) {
      flows.push_back(argument.constant ? constantFor(place, argument.constant) : valueOf(argument.source));
      flows.back().role = argument.role;
    }
    const Key key{pending.layer, pending.number};
    made_[key] = within("the layer", place.names.back(), [&] {
      return builder_.callLayer(layers_[pending.layer], place, flows, pending.call.keywords);
    });
    if (auto woken = waiting_.extract(key)) std::ranges::move(woken.mapped(), std::back_inserter(pending_));
  }

  Flowing constantFor(const LayerPlace& place, const Tensor& value) {
    return {.tensor = {builder_.graph_.add(
                makeConstant(builder_.nodeNames_.fresh(joined(place.names, "/") + "/constant"), value))}};
  }

  ModelBuilder& builder_;
  const Json& model_;
  const Json& layers_;
  std::vector<LayerPlace> places_;
  std::map<std::string, size_t> layerNamed_;
  std::map<std::string, int64_t> firstNumbers_;
  std::deque<Pending> pending_;
  std::map<Key, std::vector<Pending>> waiting_;
  std::map<Key, Flows> made_;
};

Flows ModelBuilder::callModel(const Json& model, const LayerPlace& place, Flows inputs) {
  calls_ += layersOf(model).size();
  std::erase_if(inputs, [](const Flowing& input) { return input.role != kInput; });
  return optionsOf(model).contains("output_layers") ? Wiring(*this, model, place).run(inputs)
                                                    : callSequential(model, place, inputs);
}

Library libraryNamed(const std::string& release) {
  if (release.starts_with("tfjs")) return Library::TensorFlowJs;
  return release.starts_with("1.") || release.starts_with("2.") ? Library::Keras2 : Library::Keras3;
}

}  // namespace

Graph buildModel(const Json& description, const std::string& release, WeightStore& weights,
                 const std::stop_token& stop) try {
  if (!isModel(description)) {
    fail(
        "its model is of the class '{}', whose layers are joined by Python code that is not in the file. Export it "
        "with model.export(), and open that",
        textOf(memberOf(description, "class_name")));
  }
  Graph graph = ModelBuilder(libraryNamed(release), weights, stop).build(description);
  if (graph.outputs.empty()) fail("its model has no layers. Build it, and save it again");
  graph.dialect = &dialect();
  graph.metadata = {{"name", nameOf(description)},
                    {"written by", release.starts_with("tfjs") ? release : "Keras " + release}};
  graph.unparsed = description.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (const std::vector<std::string> names = weights.leftOver(); !names.empty())
    graph.notes.push_back(fmt::format("No layer that the outputs need has these weights: {}.", abridged(names, 5)));
  return graph;
} catch (const Json::exception& error) {
  fail("its description of the layers is damaged: {}. Save the model again", error.what());
}

}  // namespace opscope::keras
