#include "core/workbench/running/model_run.hpp"

#include <algorithm>
#include <filesystem>

#include "core/catalog/catalog.hpp"
#include "core/formats/reading.hpp"
#include "core/resources/data_paths.hpp"

namespace opscope {
namespace {

constexpr double kProfileMs = 2000;
constexpr double kFewestRuns = 3;
constexpr double kMostRuns = 50;

bool isSameFeed(const Feed& a, const Feed& b) {
  return a.tensor == b.tensor && a.dtype == b.dtype && a.shape == b.shape;
}

}  // namespace

ModelRunner::ModelRunner(std::shared_ptr<const Document> document, RunSettings settings)
    : document_(std::move(document)), settings_(std::move(settings)) {}

ModelRun ModelRunner::run(const RunRequest& request, const std::stop_token& stop) {
  BoundRequest bound = bindRequest(*document_->graph, request);
  if (!runner_ || bound.fetches != bound_.fetches || !std::ranges::equal(bound.feeds, bound_.feeds, isSameFeed)) {
    runner_ = makeRunner(*document_->graph, bound.feeds, bound.fetches, settings_, stop);
    document_ = withFeeds(document_, bound.feeds);
    steps_.reset();
  }
  bound_ = std::move(bound);
  const bool isFirst = !steps_;
  const RunResult& result = runner_->run(bound_.tensors, stop);
  if (!steps_ || steps_->size() != runner_->steps().size()) {
    steps_ = std::make_shared<const std::vector<StepInfo>>(runner_->steps());
  }
  ModelRun run{.document = document_, .steps = steps_, .totalMs = result.totalMs};
  run.frames.push_back(timesOf(result, isFirst));
  run.fed = bound_;
  run.ranWith = settings_;
  run.outputs.reserve(result.outputs.size());
  for (const Tensor& output : result.outputs) {
    run.outputs.push_back(
        {bound_.fetchNames[run.outputs.size()], hasNumbers(output) ? output.clone() : output, summarise(output)});
  }
  return run;
}

ModelRun ModelRunner::profile(const RunRequest& request, const std::stop_token& stop) {
  ModelRun result = run(request, stop);
  result.runs = static_cast<int>(std::clamp(kProfileMs / std::max(result.totalMs, 1.0), kFewestRuns, kMostRuns));
  const Profile timed = profileRunner(*runner_, bound_.tensors, result.runs, stop);
  result.totalMs = timed.medianMs;
  result.frames.front().isWarmUp = true;
  result.frames.insert(result.frames.end(), timed.frames.begin(), timed.frames.end());
  return result;
}

std::vector<std::string> exampleModels() {
  const std::vector<std::string> extensions = modelExtensions();
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(dataPath("models"), ignored)) {
    const std::string extension = entry.path().extension();
    if (std::ranges::count(extensions, extension) > 0) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

DeclaredTensor declaredInput(const Graph& graph, const Endpoint& input) {
  const std::vector<DeclaredTensor>& declared = graph.node(input.tensor.node).outputs;
  return input.tensor.port < std::ssize(declared) ? declared[input.tensor.port] : DeclaredTensor{};
}

RunRequest shapesOf(const Document& document) {
  RunRequest request;
  if (!document.sections.empty()) return request;
  for (const Endpoint& input : document.graph->inputs) {
    const std::vector<Fact>& facts = document.nodes[input.tensor.node].outputs;
    if (input.tensor.port < std::ssize(facts) && facts[input.tensor.port].shape)
      request.inputs.push_back(
          {.name = tensorName(*document.graph, input.tensor), .shape = facts[input.tensor.port].shape});
  }
  return request;
}

std::shared_ptr<const Document> withFeeds(const std::shared_ptr<const Document>& document,
                                          const std::vector<Feed>& feeds) {
  const auto isShown = [&](const Feed& feed) {
    const std::vector<Fact>& facts = document->nodes[feed.tensor.node].outputs;
    return feed.tensor.port < std::ssize(facts) && facts[feed.tensor.port].shape == feed.shape;
  };
  if (std::ranges::all_of(feeds, isShown)) return document;
  return std::make_shared<const Document>(Document{.title = document->title,
                                                   .path = document->path,
                                                   .graph = document->graph,
                                                   .nodes = reportNodes(*document->graph, feeds),
                                                   .fileBytes = document->fileBytes});
}

std::shared_ptr<const Document> withShapes(const std::shared_ptr<const Document>& document,
                                           const std::vector<InputChoice>& choices) {
  const Graph& graph = *document->graph;
  std::vector<Feed> feeds;
  for (size_t i = 0; i < choices.size(); ++i) {
    const DeclaredTensor declared = declaredInput(graph, graph.inputs.at(i));
    const DeclaredShape shape = choices[i].shape ? choices[i].shape : assumedShape(declared.shape);
    if (!shape) continue;
    const DType dtype = declared.dtype == DType::Unknown ? DType::Float32 : declared.dtype;
    within("the input", choices[i].name, [&] {
      requireFit(*shape, declared.shape);
      return checkedByteSize(dtype, *shape);
    });
    feeds.push_back({graph.inputs[i].tensor, dtype, *shape});
  }
  return withFeeds(document, feeds);
}

}  // namespace opscope
