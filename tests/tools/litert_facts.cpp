// Writes what the real LiteRT.js does with each op of some models: litert-facts BACKEND OUT.json MODEL...
// For litert-wasm and litert-webgpu, resources/targets/tflite/BACKEND.json is made from the models
// build/release/share/opscope/models/*.tflite and tests/data/tflite_ops/*.tflite.
#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/catalog/catalog.hpp"
#include "core/frameworks/tflite/formats/file_part.hpp"
#include "core/frameworks/tflite/runtime/runtimes.hpp"
#include "core/frameworks/tflite/targets/litert.hpp"
#include "core/tensor/difference.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/engine/model_inputs.hpp"

using namespace opscope;
using namespace opscope::tflite;
using Json = nlohmann::json;

namespace {

/// Quantised kernels round in ways of their own: a few of a tensor's 256 levels.
constexpr double kQuantisedTolerance = 0.02;

struct Trial {
  std::vector<NodeId> nodes;
  std::string trouble;
  bool leftGpu = false;
};

std::vector<TensorRef> tensorsOf(const std::vector<Endpoint>& ends) {
  std::vector<TensorRef> tensors(ends.size());
  std::ranges::transform(ends, tensors.begin(), &Endpoint::tensor);
  return tensors;
}

class Prober {
 public:
  Prober(std::string backend, const std::string& path) : backend_(std::move(backend)), graph_(readModel(path)) {
    const BoundRequest request = bindRequest(graph_, {});
    std::vector<TensorRef> results;
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) std::ranges::copy(resultsOf(id), back_inserter(results));
    const auto reference = makeRunner(graph_, request.feeds, results, {.backend = "reference"});
    const RunResult& run = reference->run(request.tensors);
    for (size_t i = 0; i < results.size(); ++i) expected_[results[i]] = run.outputs[i].clone();
    for (size_t i = 0; i < request.feeds.size(); ++i) expected_[request.feeds[i].tensor] = request.tensors[i];
    // LiteRT.js relies on the shapes in the file, which a model made by hand may leave out.
    std::map<TensorRef, Shape> shapes;
    for (const auto& [tensor, value] : expected_) shapes[tensor] = value.shape();
    const auto bytes = std::make_shared<const std::string>(fileWithShapes(graph_, shapes));
    graph_ = readModel(ModelFile{path, {std::as_bytes(std::span(*bytes)), bytes}});
  }

  /// Tries the whole model, and where anything is amiss, each op by itself. `held` keeps the host from ending.
  void probe(Json& forms, std::unique_ptr<Runner>& held) const {
    const auto isVariable = [](const Node& node) { return node.boolOr("is_variable", false); };
    const std::vector<TensorRef> inputs = tensorsOf(graph_.inputs);
    const Trial whole = attempt(inputs, tensorsOf(graph_.outputs), held);
    if (whole.trouble.empty() && !whole.leftGpu) return record(whole, forms);
    // A variable tensor keeps the whole file from loading, so it says nothing about any op.
    if (!whole.trouble.empty() && std::ranges::any_of(graph_.nodes, isVariable)) return;
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      const std::vector<TensorRef> results = resultsOf(id);
      if (results.empty()) continue;
      std::set<TensorRef> feeds(inputs.begin(), inputs.end());  // for ops that assign variables, which always stay
      addNearestFeeds(id, feeds);
      const Trial single = attempt({feeds.begin(), feeds.end()}, results, held);
      if (!single.trouble.empty()) std::cerr << formOf(graph_, graph_.node(id)) << ": " << single.trouble << '\n';
      record(single, forms);
    }
  }

 private:
  /// Delegates run such an op while they load, so it is tried only with the op that reads it.
  bool unpacksWeights(const Node& node) const {
    return (node.op == "DEQUANTIZE" || node.op == "DENSIFY") && graph_.node(node.inputs.at(0).node).isConstant();
  }

  /// Those that can be fetched.
  std::vector<TensorRef> resultsOf(NodeId id) const {
    const Node& node = graph_.node(id);
    std::vector<TensorRef> results;
    if (node.function != kMainGraph || !isOperator(node) || unpacksWeights(node)) return results;
    for (int32_t port = 0; port < std::ssize(node.outputs); ++port) {
      const DeclaredTensor& result = node.outputs[port];
      if (litertCanPass(result.dtype) && isFullyKnown(result.shape.value_or(Shape{}))) results.push_back({id, port});
    }
    return results;
  }

  void addNearestFeeds(NodeId id, std::set<TensorRef>& feeds) const {
    for (const TensorRef input : graph_.node(id).inputs) {
      if (expected_.contains(input)) {
        feeds.insert(input);
      } else if (input) {
        addNearestFeeds(input.node, feeds);
      }
    }
  }

  bool isQuantised(NodeId id) const {
    return std::ranges::any_of(graph_.node(id).inputs, [&](TensorRef input) {
      return input && graph_.node(input.node).outputs.at(input.port).quantization;
    });
  }

  Trial attempt(const std::vector<TensorRef>& fed, const std::vector<TensorRef>& fetches,
                std::unique_ptr<Runner>& held) const {
    std::vector<Feed> feeds;
    std::vector<Tensor> inputs;
    for (const TensorRef tensor : fed) {
      const Tensor& value = inputs.emplace_back(expected_.at(tensor));
      feeds.push_back({tensor, value.dtype(), value.shape()});
    }
    Trial trial{.nodes = {fetches.at(0).node}};
    try {
      held = makeRunner(graph_, feeds, fetches, {.backend = backend_, .threads = 1});
      trial.nodes = held->steps().back().nodes;
      const std::vector<Tensor>& outputs = held->run(inputs).outputs;
      trial.leftGpu = !held->steps().back().fallbackReason.empty();
      const bool isCoarse = std::ranges::any_of(trial.nodes, [&](NodeId id) { return isQuantised(id); });
      for (size_t i = 0; i < fetches.size(); ++i) {
        if (!expected_.contains(fetches[i])) continue;
        const Difference difference = differenceOf(expected_.at(fetches[i]), outputs[i]);
        if (!difference.agrees(isCoarse ? std::optional(kQuantisedTolerance) : std::nullopt))
          trial.trouble = fmt::format("off by {} of the largest value", difference.relative);
      }
    } catch (const Error& error) {
      trial.trouble = error.what();
    }
    return trial;
  }

  /// The ops that an outcome is laid to. Others only carry values to them, or are known from trials of their own.
  std::vector<std::string> suspectsOf(const Trial& trial, const Json& forms) const {
    std::vector<std::string> suspects;
    std::vector<std::string> unproven;
    for (const NodeId id : trial.nodes) {
      const Node& node = graph_.node(id);
      if (trial.nodes.size() > 1 && (node.op == "QUANTIZE" || node.op == "DEQUANTIZE" || node.op == "CAST")) continue;
      const std::string& form = suspects.emplace_back(formOf(graph_, node));
      if (!forms.contains(form) || !forms[form].contains("version") || forms[form].contains("leftGpu"))
        unproven.push_back(form);
    }
    return unproven.empty() ? suspects : unproven;
  }

  void record(const Trial& trial, Json& forms) const {
    for (const std::string& form : suspectsOf(trial, forms)) {
      if (!trial.trouble.empty()) forms[form]["hadTrouble"] = true;
      if (trial.leftGpu) forms[form]["leftGpu"] = true;
    }
    if (!trial.trouble.empty()) return;
    for (const NodeId id : trial.nodes) {
      const Node& node = graph_.node(id);
      Json& entry = forms.emplace(formOf(graph_, node), Json::object()).first.value();
      entry["version"] = std::max(entry.value("version", 0), node.version);
      entry["rank"] = std::max(entry.value("rank", size_t{0}), highestRankOf(graph_, node));
    }
  }

  std::string backend_;
  Graph graph_;
  std::map<TensorRef, Tensor> expected_;
};

/// With a line for each form.
void write(const std::string& path, const std::vector<std::string>& models, const Json& forms) {
  const Json sources = Json::array(
      {{{"facts", "forms"},
        {"package", kLitertPackage},
        {"method", "ran these models with tests/tools/litert_facts.cpp, and compared with the reference backend"},
        {"models", models}}});
  std::ofstream file(path);
  file << "{\n\"sources\": " << sources.dump(2) << ",\n\"release\": \"" << kLitertRelease.text() << "\",\n\"forms\": {";
  const char* separator = "\n  ";
  for (const auto& [form, entry] : forms.items())
    file << std::exchange(separator, ",\n  ") << Json(form) << ": " << entry;
  if (!(file << "\n}\n}\n" << std::flush)) fail("cannot write '{}'", path);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) fail("usage: litert-facts litert-wasm|litert-webgpu OUT.json MODEL...");
  spdlog::set_level(spdlog::level::err);
  Json forms = Json::object();
  std::vector<std::string> models;
  std::unique_ptr<Runner> held;
  for (const char* path : std::span(argv + 3, argv + argc)) {
    std::cerr << "== " << models.emplace_back(std::filesystem::path(path).filename()) << '\n';
    Prober(RuntimeSpec{argv[1], kLitertRelease}.text(), path).probe(forms, held);
    write(argv[2], models, forms);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
