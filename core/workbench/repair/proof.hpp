#pragma once

#include <stop_token>

#include "core/workbench/engine/model_inputs.hpp"

namespace opscope {

/// The old and the new model on one input.
struct Trial {
  enum class Outcome : uint8_t {
    Agrees,
    Tie,  ///< only outputs behind a choice, such as top-k, differ, and they agree on other inputs
    Differs,
    Fails,    ///< the new model does not run
    Skipped,  ///< not done
  };

  std::string input;    ///< "the fixed pattern"
  std::string backend;  ///< of the new model; the old one runs on auto
  Outcome outcome = Outcome::Skipped;
  double largestDifference = 0;
  std::string detail;  ///< what differs, or why it failed or was skipped
};

/// "agrees", "tie": as the JSON output spells them.
std::string_view nameOf(Trial::Outcome outcome);

/// What running the two models showed.
struct Proof {
  enum class Result : uint8_t {
    Proved,     ///< the two agree on some input, and on none do they differ
    Unproved,   ///< every trial was skipped
    Disproved,  ///< the new model differs, or does not run
  };

  std::vector<Trial> trials;  ///< on our own backends
  Trial onTarget;             ///< on the target's real runtime

  Result result() const;
  bool isDisproved() const { return result() == Result::Disproved; }
  /// Over `trials`. Nothing where none was run.
  std::optional<double> largestDifference() const;
  /// A sentence for each step, done or not.
  std::vector<std::string> lines() const;
};

/// "proved", "unproved": as the JSON output spells them.
std::string_view nameOf(Proof::Result result);

struct ProofSubject {
  const Graph& original;
  const Graph& rewritten;
  const Graph& written;  ///< `rewritten`, as read back from its files
  RunRequest request;    ///< by the original's names
  std::vector<std::string> changedNodes;
  std::string target;
  const Runtime* runtime = nullptr;  ///< the real `target`, where there is one
};

/// The request, with a size for each that it leaves open. Any size will do for a proof.
RunRequest withLikelySizes(const ProofSubject& subject);

/// Runs both models on the fixed pattern and on seeded random inputs.
Proof prove(const ProofSubject& subject, const std::stop_token& stop = {});

}  // namespace opscope
