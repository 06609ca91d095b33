#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/targets/release.hpp"

namespace opscope::tfjs {

/// The releases from `first` up to, but not including, `end`.
struct ReleaseRange {
  Release first;
  std::optional<Release> end;  ///< absent where it still holds in the newest

  /// Reads "3.8.0" or "3.0.0..3.5.0".
  static ReleaseRange parse(std::string_view text);
  bool holds(Release release) const { return release >= first && (!end || release < *end); }
};

/// By kernel or op name, the ranges in rising order.
using Presence = std::map<std::string, std::vector<ReleaseRange>, std::less<>>;

/// Which release of TensorFlow.js has which kernel on which backend, and which graph ops its loader knows.
struct Facts {
  std::vector<Release> releases;                         ///< oldest first
  std::vector<std::string> backends;                     ///< "cpu", "wasm", "webgl", "webgpu", "tensorflow"
  std::map<std::string, Presence, std::less<>> kernels;  ///< by backend
  Presence graphOps;

  bool hasKernel(std::string_view backend, std::string_view kernel, Release release) const;
  bool knowsOp(std::string_view op, Release release) const;
  /// Every kernel that any backend has had, sorted.
  std::vector<std::string> kernelNames() const;

  /// `folder` is the installed form of resources/targets.
  static std::shared_ptr<const Facts> load(const std::string& folder);
};

}  // namespace opscope::tfjs
