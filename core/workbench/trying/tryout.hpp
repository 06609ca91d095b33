#pragma once

#include "core/workbench/engine/model_inputs.hpp"
#include "core/workbench/trying/real_runtime.hpp"

// Running a user's own model and input on a target's real runtime, beside our reference backend.
namespace opscope {

/// What one model is fed.
struct TryoutInput {
  BoundRequest request;
  std::string whyNone;  ///< where no input could be made, as for a shape that is not given
};

/// Throws only where the request names a file, since that is then a mistake of the user's.
TryoutInput tryoutInput(const Graph& graph, const RunRequest& request);
/// The fixed pattern, for each of the subject's models.
std::vector<TryoutInput> patternInputs(const CheckSubject& subject);

/// What was seen. Node ids are the subject's. It is immutable, and crosses threads.
struct Tryout {
  /// From best to worst.
  enum class Outcome : uint8_t {
    Agrees,
    NotCompared,  ///< it ran, but nothing says that its values are right
    NotTried,     ///< for a reason that is not the model's fault
    Differs,
    Fails,
  };
  /// How far a node is known to work.
  enum class Reached : uint8_t { Nothing, Ran, Agreed };

  /// Of one model.
  struct Run {
    Outcome outcome = Outcome::NotTried;
    std::string text;           ///< whole sentences
    std::vector<NodeId> nodes;  ///< the one that threw, or that first differs
    std::string op;             ///< of that node
    std::string nodeName;
    std::optional<double> largestDifference;
    std::optional<double> medianMs;  ///< where it was timed
    bool isSoftware = false;         ///< that time is of a program which stood in for a GPU
  };

  std::string runtime;
  std::vector<Run> runs;         ///< one for each model, or a single one where none was tried
  std::vector<Reached> reached;  ///< by node
  std::vector<std::string> notes;

  /// The run with the worst outcome.
  const Run& worst() const;
  /// Whether it threw, or gave other values.
  bool showsFault() const { return worst().outcome >= Outcome::Differs; }
  /// Over the outputs that were compared.
  std::optional<double> largestDifference() const;
};

/// "agrees", "not-tried": as the JSON output spells them.
std::string_view nameOf(Tryout::Outcome outcome);

/// `inputs` has one entry for each part of the subject. It takes seconds to minutes, and throws only Cancelled.
Tryout tryOut(const CheckSubject& subject, const std::vector<TryoutInput>& inputs, const RealRuntime& runtime,
              const std::stop_token& stop = {});
/// Each model that runs is then timed, for about two seconds.
Tryout tryOutAndTime(const CheckSubject& subject, const std::vector<TryoutInput>& inputs, const RealRuntime& runtime,
                     const std::stop_token& stop = {});

}  // namespace opscope
