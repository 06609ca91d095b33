#pragma once

#include "core/drawing/scene.hpp"

namespace opscope::benchmark {

struct Cost {
  double cpuSeconds = 0;
  bool wasCutOff = false;  ///< so the time is a lower bound
};

/// Runs a program, for at most so many seconds of CPU time. Throws where it fails.
Cost runProgram(const std::vector<std::string>& words, int limitSeconds);

/// The scene's boxes, at their sizes, and its edges, as input for Graphviz.
std::string dotSourceOf(const drawing::Scene& scene);

/// A finished drawing, by either program.
struct Picture {
  std::vector<drawing::Rect> boxes;
  std::vector<std::vector<drawing::Point>> lines;  ///< one for each edge, with its curves in short pieces

  static Picture of(const drawing::Scene& scene);
  /// Reads a file that `dot -Tplain` wrote.
  static Picture ofDot(const std::string& path);

  int crossings() const;
  int overlaps() const;
};

}  // namespace opscope::benchmark
