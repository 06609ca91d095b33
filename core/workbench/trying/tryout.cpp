#include "core/workbench/trying/tryout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/graph/reach.hpp"
#include "core/runtime/node_error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/compare/comparing.hpp"
#include "core/workbench/profiling/profile.hpp"
#include "core/workbench/trying/output_traits.hpp"
#include "core/workbench/trying/own_rounding.hpp"

namespace opscope {
namespace {

using Outcome = Tryout::Outcome;
using Reached = Tryout::Reached;

constexpr size_t kMostNames = 3;
const RunSettings kReference{.backend = "reference"};

std::string withFullStop(std::string text) {
  text.erase(text.find_last_not_of(" \n") + 1);
  return text.ends_with('.') ? text : text + '.';
}

Tryout::Run notTried(const std::string& runtime, const std::string& why) {
  return {Outcome::NotTried, fmt::format("It was not tried on {}: {}", runtime, withFullStop(why))};
}

std::string describe(const Difference& difference) {
  if (difference.shapesDiffer) return "has another shape";
  if (difference.secondHasNan && !difference.firstHasNan) return "holds NaN";
  if (std::isinf(difference.largest)) return "differs in where it is NaN or infinite";
  return fmt::format("is off by up to {:.3g} ({:.2g} of its largest value)", difference.largest, difference.relative);
}

/// As a target, a backend of ours stands by itself. A delegate may still leave nodes to the CPU.
bool isOurs(const std::string& runtime) { return std::ranges::count(backendNames(), runtime) > 0; }

/// By node: whether it may be left out on some inputs, since it lies in a function or behind a branch or a loop.
std::vector<bool> conditionalNodes(const Graph& graph) {
  std::vector<std::vector<NodeId>> readers(graph.nodes.size());
  std::vector<NodeId> open;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.node(id);
    for (const TensorRef input : node.inputs) {
      if (input) readers[input.node].push_back(id);
    }
    for (const NodeId awaited : node.controlInputs) readers[awaited].push_back(id);
    if (node.function != kMainGraph || graph.dialect->framingOf(graph, node) != Framing::None) open.push_back(id);
  }
  std::vector<bool> isConditional(graph.nodes.size());
  while (!open.empty()) {
    const NodeId id = open.back();
    open.pop_back();
    if (isConditional[id]) continue;
    isConditional[id] = true;
    open.insert(open.end(), readers[id].begin(), readers[id].end());
  }
  return isConditional;
}

/// Tries one model. Its node ids are the model's own.
class ModelTrier {
 public:
  ModelTrier(const Subject& subject, const BoundRequest& request, const std::string& runtime,
             std::span<Reached> reached, std::stop_token stop)
      : subject_(subject),
        graph_(*subject.graph),
        request_(request),
        settings_{.backend = runtime, .fallback = !isOurs(runtime)},
        reached_(reached),
        stop_(std::move(stop)) {}

  Tryout::Run run(bool isTimed) {
    runReference();
    std::optional<double> medianMs;
    try {
      runner_ = makeRunner(graph_, request_.feeds, request_.fetches, settings_, stop_);
      if (isTimed) medianMs = time();
      actual_ = runner_->run(request_.tensors, stop_).outputs;
    } catch (const NodeError& error) {
      return failure(error);
    } catch (const Error& error) {
      // A host that is missing, crashes or hangs says nothing about the model.
      return notTried(settings_.backend, error.what());
    }
    markRan();
    Tryout::Run run =
        whyNoReference_.empty() ? judge() : notCompared("our reference cannot run it: " + whyNoReference_);
    run.medianMs = medianMs;
    run.isSoftware = std::ranges::any_of(runner_->steps(), [](const StepInfo& step) { return step.timing.isSoftware; });
    return run;
  }

 private:
  double time() {
    constexpr double kBudgetMs = 2000;
    const double oneRunMs = profileRunner(*runner_, request_.tensors, 1, stop_).medianMs;
    if (oneRunMs > kBudgetMs / 3) return oneRunMs;
    const auto runs = static_cast<int>(kBudgetMs / std::max(oneRunMs, kBudgetMs / 50));
    return profileRunner(*runner_, request_.tensors, runs, stop_).medianMs;
  }

  void runReference() {
    try {
      reference_ = makeRunner(graph_, request_.feeds, request_.fetches, kReference, stop_);
      expected_ = reference_->run(request_.tensors, stop_).outputs;
    } catch (const Error& error) {
      whyNoReference_ = error.what();
    }
  }

  Tryout::Run failure(const NodeError& error) const {
    Tryout::Run run{Outcome::Fails, "On this input, " + withFullStop(error.what()), error.nodes};
    if (!run.nodes.empty()) run.op = graph_.node(run.nodes.front()).op;
    if (!whyNoReference_.empty()) run.text += " Our reference cannot run it either: " + withFullStop(whyNoReference_);
    return run;
  }

  Tryout::Run notCompared(const std::string& why) const {
    return {Outcome::NotCompared, fmt::format("It ran on {}, but its values were not compared, since {}",
                                              settings_.backend, withFullStop(why))};
  }

  void markRan() {
    const std::vector<bool> isConditional = conditionalNodes(graph_);
    for (size_t id = 0; id < reached_.size(); ++id) {
      if (subject_.isNeeded[id] && !isConditional[id]) reached_[id] = Reached::Ran;
    }
    // A step for many nodes, such as a whole model or a branch, does not say which of them ran.
    for (const StepInfo& step : runner_->steps()) {
      if (step.nodes.size() == 1) reached_[step.nodes.front()] = Reached::Ran;
    }
  }

  std::vector<bool> nodesBehind(const std::vector<TensorRef>& tensors) const {
    std::vector<bool> isBehind(graph_.nodes.size());
    markBehind(graph_, tensors, Edges::WholeFunctions, isBehind);
    return isBehind;
  }

  /// A node that also feeds an output which differs is not cleared.
  void markAgreed(const std::vector<TensorRef>& agreeing, const std::vector<TensorRef>& differing) {
    const std::vector<bool> isRight = nodesBehind(agreeing);
    const std::vector<bool> isDoubted = nodesBehind(differing);
    for (size_t id = 0; id < reached_.size(); ++id) {
      if (reached_[id] == Reached::Ran && isRight[id] && !isDoubted[id]) reached_[id] = Reached::Agreed;
    }
  }

  /// Only this plain run decides, since fetching inner tensors can change what a runtime does.
  Tryout::Run judge() {
    std::vector<TensorRef> agreeing;
    std::vector<TensorRef> differing;
    std::vector<std::string> uncompared;
    std::string firstDifference;
    double largest = 0;
    OwnRounding rounding(graph_, request_, request_.tensors, stop_);
    for (size_t i = 0; i < expected_.size(); ++i) {
      const TensorRef output = request_.fetches[i];
      const Difference difference = differenceOf(expected_[i], actual_.at(i));
      const bool isRandom = !difference.shapesDiffer && hasBehind(graph_, output, &Dialect::isRandom);
      if (isRandom || (difference.agrees() && !saysSomething(expected_[i]))) {
        uncompared.push_back(request_.fetchNames[i]);
        continue;
      }
      largest = std::max(largest, difference.largest);
      const bool agrees = difference.agrees() || rounding.explains(i, difference);
      (agrees ? agreeing : differing).push_back(output);
      if (!agrees && firstDifference.empty())
        firstDifference = fmt::format("the output '{}' {}", request_.fetchNames[i], describe(difference));
    }
    if (agreeing.empty() && differing.empty())
      return notCompared("each output is random, or holds no finite number on this input");
    markAgreed(agreeing, differing);
    Tryout::Run run{.outcome = differing.empty() ? Outcome::Agrees : Outcome::Differs, .largestDifference = largest};
    if (differing.empty()) {
      run.text =
          fmt::format("It ran on {}, and agrees with our reference on this input: the largest difference is {:.3g}.",
                      settings_.backend, largest);
    } else {
      run.text = fmt::format("On {}, with this input, {} beside our reference.", settings_.backend, firstDifference);
      place(run, differing);
    }
    if (!uncompared.empty())
      run.text +=
          fmt::format(" Not compared, as random or without a finite number: {}.", abridged(uncompared, kMostNames));
    return run;
  }

  /// The first tensor that differs on the way to those outputs. Nothing where the runtime gives no inner tensors.
  std::optional<TensorComparison> trace(const std::vector<TensorRef>& differing) const {
    try {
      Comparison comparison =
          compareRuns({subject_.graph, kReference}, {subject_.graph, settings_}, request_, std::nullopt, stop_);
      const std::vector<bool> isBehind = nodesBehind(differing);
      const auto isMissing = [](const TensorComparison& tensor) { return tensor.first && !tensor.second; };
      const auto wrong = std::ranges::find_if(comparison.tensors, [&](const TensorComparison& tensor) {
        return isBehind[tensor.tensor.node] && tensor.first && tensor.second && !tensor.difference.agrees();
      });
      if (wrong == comparison.tensors.end()) return std::nullopt;
      if (wrong->isOutput && std::any_of(comparison.tensors.begin(), wrong, isMissing)) return std::nullopt;
      return std::move(*wrong);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  void place(Tryout::Run& run, const std::vector<TensorRef>& differing) const {
    const std::optional<TensorComparison> first = trace(differing);
    run.nodes = {first ? first->tensor.node : differing.front().node};
    const Node& node = graph_.node(run.nodes.front());
    run.op = node.op;
    if (!first) {
      run.text += " It could not be traced through the inner tensors, so the cause may lie before that output.";
      return;
    }
    run.text += fmt::format(" The first tensor that differs is '{}' ({}), which {}.", first->name, node.op,
                            describe(first->difference));
    if (graph_.dialect->makesChoice(node)) run.text += " That op makes a choice, which can also flip on a tie.";
  }

  const Subject& subject_;
  const Graph& graph_;
  const BoundRequest& request_;
  RunSettings settings_;
  std::span<Reached> reached_;
  std::stop_token stop_;
  // The runners own their outputs' elements, and the real one keeps its host alive for the tracing.
  std::unique_ptr<Runner> reference_;
  std::unique_ptr<Runner> runner_;
  std::vector<Tensor> expected_;
  std::vector<Tensor> actual_;
  std::string whyNoReference_;
};

/// Names one of a pipeline's models, by the prefix that its nodes have.
std::string labelOf(const CheckSubject& subject, const CheckSubject::Part& part) {
  if (subject.parts.size() == 1 || part.subject.graph->nodes.empty()) return "";
  const std::string& name = subject.nodeNames.at(part.firstNode);
  return name.substr(0, name.size() - part.subject.graph->node(0).name.size() - 1) + ": ";
}

Tryout tryEach(const CheckSubject& subject, const std::vector<TryoutInput>& inputs, const RealRuntime& runtime,
               bool isTimed, const std::stop_token& stop) {
  Tryout tryout{.runtime = runtime.name, .reached = std::vector<Reached>(subject.nodeNames.size())};
  if (const auto obstacle = whyNotTried(runtime.name, &subject); obstacle || !runtime.whyNot.empty()) {
    tryout.runs = {notTried(runtime.name, runtime.whyNot.empty() ? obstacle->reason : runtime.whyNot)};
    return tryout;
  }
  for (size_t i = 0; i < subject.parts.size(); ++i) {
    const CheckSubject::Part& part = subject.parts[i];
    const TryoutInput& input = inputs.at(i);
    const auto reached = std::span(tryout.reached).subspan(part.firstNode, part.subject.graph->nodes.size());
    Tryout::Run run = input.whyNone.empty()
                          ? ModelTrier(part.subject, input.request, runtime.name, reached, stop).run(isTimed)
                          : notTried(runtime.name, input.whyNone);
    for (NodeId& node : run.nodes) node += part.firstNode;
    if (!run.nodes.empty()) run.nodeName = subject.nodeNames.at(run.nodes.front());
    run.text.insert(0, labelOf(subject, part));
    tryout.runs.push_back(std::move(run));
    for (const std::string& note : input.request.notes)
      tryout.notes.push_back(fmt::format("{}For the run, {}", labelOf(subject, part), withFullStop(note)));
  }
  if (!subject.calls.empty())
    tryout.notes.emplace_back("The library's own calls were not tried, so what is said about them is a prediction.");
  return tryout;
}

}  // namespace

TryoutInput tryoutInput(const Graph& graph, const RunRequest& request) {
  try {
    return {bindRequest(graph, request)};
  } catch (const Error& error) {
    if (std::ranges::any_of(request.inputs, [](const InputChoice& choice) { return !choice.file.empty(); })) throw;
    return {.whyNone = error.what()};
  }
}

std::vector<TryoutInput> patternInputs(const CheckSubject& subject) {
  std::vector<TryoutInput> inputs;
  inputs.reserve(subject.parts.size());
  for (const CheckSubject::Part& part : subject.parts) inputs.push_back(tryoutInput(*part.subject.graph, {}));
  return inputs;
}

const Tryout::Run& Tryout::worst() const { return *std::ranges::max_element(runs, {}, &Run::outcome); }

std::optional<double> Tryout::largestDifference() const {
  return std::ranges::max_element(runs, {}, &Run::largestDifference)->largestDifference;
}

std::string_view nameOf(Tryout::Outcome outcome) {
  constexpr std::array<std::string_view, 5> kNames{"agrees", "not-compared", "not-tried", "differs", "fails"};
  return kNames.at(static_cast<size_t>(outcome));
}

Tryout tryOut(const CheckSubject& subject, const std::vector<TryoutInput>& inputs, const RealRuntime& runtime,
              const std::stop_token& stop) {
  return tryEach(subject, inputs, runtime, false, stop);
}

Tryout tryOutAndTime(const CheckSubject& subject, const std::vector<TryoutInput>& inputs, const RealRuntime& runtime,
                     const std::stop_token& stop) {
  return tryEach(subject, inputs, runtime, true, stop);
}

}  // namespace opscope
