#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/framework/release.hpp"

namespace opscope {

/// One way to get past a fault. Logic goes by its kind and arguments, and never by its text.
struct Remedy {
  enum class Kind : uint8_t {
    Advice,       ///< only the user can do it
    Upgrade,      ///< to `release`, or else to the newest
    Fix,          ///< repair the model, for `target` where there is one
    FixPipeline,  ///< write a stand-in for `kernel`, which `pipeline` calls, for `target`
    Cut,          ///< cut the model, with `tensor` as an input where there is one
    UseRuntime,   ///< move to one of `runtimes`
    Check,        ///< hold the model against `target`, or else against the one at hand
    Try,          ///< run the model on the real runtime
    Run,          ///< run the model on our own backends
    Inspect,      ///< look at the model's format, inputs and outputs
    GiveShape,    ///< say what sizes the dynamic inputs have
  };

  /// What stands before and after the command in a sentence.
  struct Wording {
    std::string before;
    std::string after = ".";
    std::string plain;  ///< needed unless `before` is a sentence that ends in a colon
  };

  Remedy(std::string advice) : text(std::move(advice)) {}
  Remedy(const char* advice) : text(advice) {}
  /// `plain` is needed where the text names a command or a flag.
  static Remedy of(Kind kind, std::string text, std::string plain = {});
  static Remedy upgrade(Release release, std::string text);
  static Remedy fix(std::string target, const Wording& wording);
  static Remedy fixPipeline(std::string pipeline, std::string target, const Wording& wording);
  static Remedy cut(std::string tensor, const Wording& wording);
  static Remedy useRuntime(std::vector<std::string> runtimes, std::string text);

  /// The command line that applies it, with MODEL and DIR to fill in. Empty where there is none.
  std::string command() const;
  /// For people who have a button in the place of our command line.
  const std::string& plainText() const { return plain.empty() ? text : plain; }
  bool operator==(const Remedy&) const = default;

  Kind kind = Kind::Advice;
  std::string text;   ///< for people, with commands in backticks
  std::string plain;  ///< empty where `text` serves
  std::optional<Release> release;
  std::string target;
  std::string pipeline;
  std::string kernel;
  std::string tensor;
  std::vector<std::string> runtimes;  ///< names of targets
};

/// The best first.
using Remedies = std::vector<Remedy>;

std::vector<std::string> textsOf(const Remedies& remedies);
/// Where to insert a remedy that is to come first, unless an upgrade does.
Remedies::iterator afterUpgrade(Remedies& remedies);

}  // namespace opscope
