#pragma once

#include <map>

#include "core/frameworks/tflite/targets/kernel_form.hpp"

namespace opscope::tflite {

/// The letters are those of kernels.json.
enum class Outcome : char { Right = 'r', Threw = 't', Wrong = 'w', Mixed = 'm', Untried = '-' };

/// What some real interpreters did with models of one op.
class KernelTrials {
 public:
  explicit KernelTrials(const std::string& path);

  /// Those that were tried, oldest first and without their patch numbers. A column is an index into them.
  const std::vector<Release>& releases() const { return releases_; }
  /// The newest version of a builtin that loaded, or 0.
  int32_t newestVersion(const std::string& op, size_t column) const;
  /// That of the very form, or else what follows from the trials with its signature.
  Outcome outcomeOf(const KernelForm& form, size_t column) const;
  /// The version that converters gave the form, or 0.
  int32_t versionOf(const KernelForm& form) const;

 private:
  struct Trial {
    std::string letters;  ///< by column
    int32_t version = 0;
  };
  using ByTraits = std::map<std::set<std::string>, Trial>;

  static Outcome inferred(const ByTraits& trials, const std::set<std::string>& traits, size_t column);

  std::vector<Release> releases_;
  std::map<std::string, std::vector<int32_t>> newestVersions_;
  std::map<std::string, ByTraits> bySignature_;
};

}  // namespace opscope::tflite
