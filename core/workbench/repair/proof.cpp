#include "core/workbench/repair/proof.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "core/framework/dialect.hpp"
#include "core/graph/reach.hpp"
#include "core/lower/analysis.hpp"
#include "core/runtime/node_error.hpp"
#include "core/tensor/difference.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/trying/output_traits.hpp"
#include "core/workbench/trying/own_rounding.hpp"

namespace opscope {
namespace {

using Outcome = Trial::Outcome;

constexpr const char* kPattern = "the fixed pattern";
constexpr const char* kOurBackend = "auto";
constexpr size_t kMostNames = 3;

/// Random elements, between these bounds for floats, and from 0 to `mostWhole` for the other types.
struct Noise {
  double least;
  double most;
  int mostWhole;
};
constexpr std::array kNoises{Noise{0, 1, 255}, Noise{-1, 1, 127}, Noise{-4, 4, 1}};

Tensor randomLike(const Tensor& like, const Noise& noise, std::mt19937& random) {
  Tensor values(DType::Float64, like.shape());
  std::uniform_real_distribution<double> real(noise.least, noise.most);
  std::uniform_int_distribution<int> whole(0, like.dtype() == DType::Bool ? 1 : noise.mostWhole);
  for (double& value : values.values<double>()) value = isFloating(like.dtype()) ? real(random) : whole(random);
  return values.converted(like.dtype());
}

DeclaredShape likelyShape(DeclaredShape shape) {
  constexpr int64_t kLikelySize = 128;
  if (!shape || shape->empty()) return shape;
  if (shape->front() < 0) shape->front() = 1;
  std::ranges::replace(*shape, -1, kLikelySize);
  return shape;
}

/// The shape of a tensor of the original, so that a cut tensor fits the inputs that remain beside it.
std::optional<Shape> shapeWithin(const Graph& original, TensorRef tensor, const RunRequest& request) {
  std::vector<LowerInput> inputs = assumedInputs(original);
  for (LowerInput& input : inputs) {
    input.shape = likelyShape(original.node(input.tensor.node).outputs[0].shape);
    for (const InputChoice& choice : request.inputs) {
      if (choice.shape && findTensor(original, choice.name) == input.tensor) input.shape = choice.shape;
    }
  }
  const std::vector<Fact> facts = analyse(original, inputs, {tensor}, constantEvaluator()).nodeFacts[tensor.node];
  return tensor.port < std::ssize(facts) ? facts[tensor.port].shape : std::nullopt;
}

/// A model that is planned when it is first run, so that a failure to plan is a failure of that run.
struct Model {
  const Graph& graph;
  std::vector<Feed> feeds;
  std::vector<TensorRef> fetches;
  RunSettings settings;
  std::unique_ptr<Runner> runner;

  const std::vector<Tensor>& run(std::vector<Tensor> inputs, const std::stop_token& stop) {
    if (!runner) runner = makeRunner(graph, feeds, fetches, settings, stop);
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = inputs[i].converted(feeds[i].dtype);
    fed = std::move(inputs);
    return runner->run(fed, stop).outputs;
  }

  std::vector<Tensor> fed;  ///< an output may look at an input's elements
};

/// The message of the error that `work` ends in, or nothing.
template <typename Work>
std::optional<std::string> errorOf(Work work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

class Prover {
 public:
  Prover(const ProofSubject& subject, BoundRequest bound, std::stop_token stop)
      : subject_(subject),
        bound_(std::move(bound)),
        stop_(std::move(stop)),
        old_{subject.original, bound_.feeds, bound_.fetches} {}

  std::vector<Trial> trialsOn(const std::string& backend) {
    std::vector<std::string> names;
    names.reserve(bound_.fetches.size());
    for (const TensorRef fetch : bound_.fetches) names.push_back(tensorName(subject_.original, fetch));
    Model now = newModel(names, backend);
    std::vector<Trial> trials{trial(now, bound_.tensors, kPattern)};
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a proof can be repeated
    for (const Noise& noise : kNoises) {
      if (const std::vector<Tensor> inputs = randomInputs(noise, random); !inputs.empty())
        trials.push_back(trial(now, inputs, fmt::format("random input {}", trials.size())));
    }
    // A choice that flips on every input is no tie.
    if (std::ranges::count(trials, Outcome::Agrees, &Trial::outcome) == 0) {
      for (Trial& trial : trials) trial.outcome = trial.outcome == Outcome::Tie ? Outcome::Differs : trial.outcome;
    }
    return trials;
  }

 private:
  /// A GraphDef holds no signature, so a key is looked up before the graph is written.
  TensorRef writtenTensor(const std::string& name) const {
    return findTensor(subject_.written, tensorName(subject_.rewritten, findTensor(subject_.rewritten, name)));
  }

  Model newModel(const std::vector<std::string>& outputs, const std::string& backend) const {
    Model model{.graph = subject_.written, .settings = {.backend = backend}};
    for (const Feed& feed : bound_.feeds) {
      const TensorRef tensor = writtenTensor(tensorName(subject_.original, feed.tensor));
      model.feeds.push_back({tensor, subject_.written.node(tensor.node).outputs.at(0).dtype, feed.shape});
    }
    for (const std::string& name : outputs) model.fetches.push_back(writtenTensor(name));
    return model;
  }

  /// What the user has given a value keeps it. Empty where that leaves nothing to vary.
  std::vector<Tensor> randomInputs(const Noise& noise, std::mt19937& random) const {
    std::vector<Tensor> inputs = bound_.tensors;
    bool varies = false;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool isGiven = std::ranges::any_of(subject_.request.inputs, [&](const InputChoice& choice) {
        return (choice.fill || !choice.file.empty() || choice.picture) &&
               findTensor(subject_.original, choice.name) == bound_.feeds[i].tensor;
      });
      if (isGiven || !holdsNumbers(inputs[i].dtype())) continue;
      inputs[i] = randomLike(inputs[i], noise, random);
      varies = true;
    }
    return varies ? inputs : std::vector<Tensor>{};
  }

  Trial trial(Model& now, const std::vector<Tensor>& inputs, const std::string& input) {
    Trial trial{.input = input, .backend = now.settings.backend};
    std::vector<Tensor> wanted;
    if (const auto error = errorOf([&] { wanted = old_.run(inputs, stop_); })) {
      trial.detail = "the original does not run: " + *error;
      return trial;
    }
    try {
      judge(trial, wanted, now.run(inputs, stop_), {subject_.original, bound_, inputs, stop_});
    } catch (const Error& error) {
      // A real runtime's host that crashes or hangs says nothing about the model.
      const bool isHostsFault = trial.backend != kOurBackend && dynamic_cast<const NodeError*>(&error) == nullptr;
      trial.outcome = isHostsFault ? Outcome::Skipped : Outcome::Fails;
      trial.detail = error.what();
    }
    if (trial.outcome == Outcome::Differs) trial.detail += blame(inputs, trial.backend);
    return trial;
  }

  void judge(Trial& trial, const std::vector<Tensor>& wanted, const std::vector<Tensor>& got,
             OwnRounding rounding) const {
    const Compared compared = trial.input == kPattern ? Compared::All : Compared::WhereExpectedIsFinite;
    trial.outcome = Outcome::Agrees;
    bool hasEvidence = false;
    std::vector<std::string> differing;
    for (size_t i = 0; i < wanted.size(); ++i) {
      const TensorRef output = bound_.fetches[i];
      const Difference difference = differenceOf(wanted[i], got.at(i), compared);
      if (!difference.agrees() && hasBehind(subject_.original, output, &Dialect::isRandom)) continue;
      trial.largestDifference = std::max(trial.largestDifference, difference.largest);
      hasEvidence = hasEvidence || saysSomething(wanted[i]);
      if (difference.agrees() || rounding.explains(i, difference)) continue;
      differing.push_back(bound_.fetchNames[i]);
      const bool mayBeTie = hasBehind(subject_.original, output, &Dialect::makesChoice);
      trial.outcome = std::max(trial.outcome, mayBeTie ? Outcome::Tie : Outcome::Differs);
    }
    if (!differing.empty()) {
      trial.detail = "at " + abridged(differing, kMostNames);
    } else if (!hasEvidence) {
      trial.outcome = Outcome::Skipped;
      trial.detail = "each of the original's outputs is random, or holds no finite number.";
    }
  }

  /// The changed nodes whose own results differ, for a message.
  std::string blame(const std::vector<Tensor>& inputs, const std::string& backend) const {
    std::vector<std::string> names;
    Model old{subject_.original, bound_.feeds};
    for (const std::string& name : subject_.changedNodes) {
      const auto findInBoth = [&] {
        writtenTensor(name);
        old.fetches.push_back(findTensor(subject_.original, name));
      };
      if (!errorOf(findInBoth)) names.push_back(name);
    }
    std::vector<std::string> differing;
    errorOf([&] {
      Model now = newModel(names, backend);
      const std::vector<Tensor>& wanted = old.run(inputs, stop_);
      const std::vector<Tensor>& got = now.run(inputs, stop_);
      for (size_t i = 0; i < names.size(); ++i) {
        if (!differenceOf(wanted[i], got[i], Compared::WhereExpectedIsFinite).agrees()) differing.push_back(names[i]);
      }
    });
    return differing.empty() ? "" : ", and at the changed nodes " + abridged(differing, kMostNames);
  }

  const ProofSubject& subject_;
  BoundRequest bound_;
  std::stop_token stop_;
  Model old_;
};

Trial trialOnTarget(Prover& prover, const ProofSubject& subject) {
  if (const auto obstacle =
          subject.runtime->whyUnavailable(RuntimeSpec::parse(subject.target).value(), &subject.written))
    return {.backend = subject.target, .detail = obstacle->reason};
  const std::vector<Trial> trials = prover.trialsOn(subject.target);
  return std::ranges::max(trials, {}, [](const Trial& trial) {
    return std::pair(trial.outcome == Outcome::Skipped ? -1 : static_cast<int>(trial.outcome), trial.largestDifference);
  });
}

bool wasCompared(const Trial& trial) { return trial.outcome <= Outcome::Differs; }

std::string sentenceOf(const Trial& trial) {
  const std::string place = fmt::format("On {}, with {}", trial.backend, trial.input);
  if (trial.outcome == Outcome::Skipped) return fmt::format("{}: skipped, since {}", place, trial.detail);
  if (trial.outcome == Outcome::Fails) return fmt::format("{}, the result does not run: {}", place, trial.detail);
  if (trial.outcome == Outcome::Differs)
    return fmt::format("{}, the result differs by {:.3g} {}.", place, trial.largestDifference, trial.detail);
  return fmt::format("{}, a choice such as top-k fell the other way {}. That happens on a tie.", place, trial.detail);
}

}  // namespace

std::string_view nameOf(Trial::Outcome outcome) {
  constexpr std::array<std::string_view, 5> kNames{"agrees", "tie", "differs", "fails", "skipped"};
  return kNames.at(static_cast<size_t>(outcome));
}

std::string_view nameOf(Proof::Result result) {
  constexpr std::array<std::string_view, 3> kNames{"proved", "unproved", "disproved"};
  return kNames.at(static_cast<size_t>(result));
}

Proof::Result Proof::result() const {
  const auto has = [&](Outcome outcome) {
    return onTarget.outcome == outcome || std::ranges::count(trials, outcome, &Trial::outcome) > 0;
  };
  if (has(Outcome::Differs) || has(Outcome::Fails)) return Result::Disproved;
  return has(Outcome::Agrees) ? Result::Proved : Result::Unproved;
}

std::optional<double> Proof::largestDifference() const {
  std::optional<double> largest;
  for (const Trial& trial : trials) {
    if (wasCompared(trial)) largest = std::max(largest.value_or(0), trial.largestDifference);
  }
  return largest;
}

std::vector<std::string> Proof::lines() const {
  std::vector<std::string> lines;
  if (const std::optional<double> largest = largestDifference()) {
    const auto count = std::ranges::count_if(trials, wasCompared);
    lines.push_back(
        fmt::format("Ran the original and the written model on {} input{}: the largest difference is {:.3g}.", count,
                    count == 1 ? "" : "s", *largest));
  } else if (!trials.empty()) {
    lines.emplace_back(
        "The result is unproved: no numbers were compared. Give the inputs with --input, --shape or --fill, or cut "
        "off what does not run with --output.");
  }
  const std::string* lastDetail = nullptr;
  for (const Trial& trial : trials) {
    const bool repeats = !wasCompared(trial) && lastDetail != nullptr && *lastDetail == trial.detail;
    if (trial.outcome != Outcome::Agrees && !repeats) lines.push_back(sentenceOf(trial));
    lastDetail = &trial.detail;
  }
  if (onTarget.backend.empty()) return lines;
  if (onTarget.outcome == Outcome::Agrees) {
    lines.push_back(fmt::format("Ran it on the real {}: the largest difference is {:.3g}.", onTarget.backend,
                                onTarget.largestDifference));
  } else {
    lines.push_back(onTarget.outcome == Outcome::Skipped
                        ? fmt::format("It was not run on the real {}: {}", onTarget.backend, onTarget.detail)
                        : sentenceOf(onTarget));
  }
  return lines;
}

RunRequest withLikelySizes(const ProofSubject& subject) {
  const Graph& graph = subject.rewritten;
  RunRequest request = subject.request;
  const std::vector<bool> isNeeded = neededNodes(graph, Edges::Data);
  for (const Endpoint& input : graph.inputs) {
    const Node& node = graph.node(input.tensor.node);
    const std::string name = input.key.empty() ? tensorName(graph, input.tensor) : input.key;
    const TensorRef old = findTensor(subject.original, name);
    const bool isGiven = std::ranges::any_of(request.inputs, [&](const InputChoice& choice) {
      return (choice.shape || !choice.file.empty()) && findTensor(subject.original, choice.name) == old;
    });
    if (isGiven || !isNeeded[input.tensor.node] || !node.isPlaceholder()) continue;
    const DeclaredShape& declared = node.outputs.at(0).shape;
    if (declared && isFullyKnown(*declared)) continue;
    DeclaredShape shape;
    if (!subject.original.node(old.node).isPlaceholder()) shape = shapeWithin(subject.original, old, subject.request);
    if (!shape) shape = likelyShape(declared);
    if (shape) request.inputs.push_back({.name = name, .shape = shape});
  }
  return request;
}

Proof prove(const ProofSubject& subject, const std::stop_token& stop) {
  BoundRequest bound;
  const auto error = errorOf([&] { bound = bindRequest(subject.original, withLikelySizes(subject)); });
  if (error) {
    const bool hasFile =
        std::ranges::any_of(subject.request.inputs, [](const InputChoice& choice) { return !choice.file.empty(); });
    if (hasFile) throw Error(*error);
    return {{{.input = kPattern, .backend = kOurBackend, .detail = "no input could be made: " + *error}},
            {.backend = subject.runtime != nullptr ? subject.target : "", .detail = "no input could be made."}};
  }
  Prover prover(subject, std::move(bound), stop);
  return {prover.trialsOn(kOurBackend), subject.runtime == nullptr ? Trial{} : trialOnTarget(prover, subject)};
}

}  // namespace opscope
