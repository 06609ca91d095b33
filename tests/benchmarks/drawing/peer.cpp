#include "tests/benchmarks/drawing/peer.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "core/drawing/edge_path.hpp"
#include "core/tensor/error.hpp"

namespace opscope::benchmark {
namespace {

using drawing::Point;
using drawing::Rect;

constexpr double kPointsPerInch = 72;
constexpr int kPiecesPerCurve = 7;

void addCurve(std::vector<Point>& line, Point first, Point second, Point end) {
  const Point start = line.back();
  for (int piece = 1; piece < kPiecesPerCurve; ++piece) {
    const double t = static_cast<double>(piece) / kPiecesPerCurve;
    const double s = 1 - t;
    const auto at = [&](double Point::*axis) {
      return s * s * s * start.*axis + 3 * s * s * t * first.*axis + 3 * s * t * t * second.*axis +
             t * t * t * end.*axis;
    };
    line.push_back({at(&Point::x), at(&Point::y)});
  }
  line.push_back(end);
}

/// A point on the line counts as left of it, so that a crossing at a joint counts once.
bool separates(Point from, Point to, Point a, Point b) {
  const auto isRight = [&](Point point) {
    return (to.x - from.x) * (point.y - from.y) > (to.y - from.y) * (point.x - from.x);
  };
  return isRight(a) != isRight(b);
}

std::vector<Point> readSpline(std::istream& words) {
  size_t count = 0;
  words >> count;
  std::vector<Point> controls(count);
  for (Point& point : controls) words >> point.x >> point.y;
  std::vector<Point> line{controls.at(0)};
  for (size_t at = 3; at < count; at += 3) addCurve(line, controls[at - 2], controls[at - 1], controls[at]);
  return line;
}

}  // namespace

Cost runProgram(const std::vector<std::string>& words, int limitSeconds) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  const pid_t child = fork();
  if (child == 0) {
    const rlimit limit{static_cast<rlim_t>(limitSeconds), static_cast<rlim_t>(limitSeconds)};
    setrlimit(RLIMIT_CPU, &limit);
    execvp(arguments[0], arguments.data());
    _exit(127);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) < 0) fail("cannot start {}", words[0]);
  const bool wasCutOff = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  if (status != 0 && !wasCutOff) fail("{} failed, or is not installed", words[0]);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime), wasCutOff};
}

std::string dotSourceOf(const drawing::Scene& scene) {
  std::string text = "digraph {\nnode [shape=box, fixedsize=true, label=\"\"]\n";
  for (size_t index = 0; index < scene.cards.size(); ++index) {
    const Rect& box = scene.cards[index].box;
    text += fmt::format("{} [width={:.3f}, height={:.3f}]\n", index, box.width / kPointsPerInch,
                        box.height / kPointsPerInch);
  }
  for (const drawing::Edge& edge : scene.edges) text += fmt::format("{} -> {}\n", edge.from, edge.to);
  return text + "}\n";
}

Picture Picture::of(const drawing::Scene& scene) {
  Picture picture;
  for (const drawing::Card& card : scene.cards) picture.boxes.push_back(card.box);
  for (const drawing::Edge& edge : scene.edges) {
    std::vector<Point>& line = picture.lines.emplace_back();
    for (const drawing::PathPiece& piece : drawing::smoothPath(edge.points, scene.bounds)) {
      const bool isCurve = piece.kind == drawing::PathPiece::Kind::Curve;
      isCurve ? addCurve(line, piece.firstControl, piece.secondControl, piece.to) : line.push_back(piece.to);
    }
  }
  return picture;
}

Picture Picture::ofDot(const std::string& path) {
  Picture picture;
  std::ifstream file(path);
  for (std::string row; std::getline(file, row);) {
    std::istringstream words(row);
    std::string kind;
    std::string name;
    words >> kind >> name;
    if (kind == "node") {
      Rect box;
      words >> box.x >> box.y >> box.width >> box.height;
      picture.boxes.push_back(box.moved(-box.width / 2, -box.height / 2));
    } else if (kind == "edge") {
      picture.lines.push_back(readSpline(words >> name));
    }
  }
  return picture;
}

int Picture::crossings() const {
  struct Piece {
    size_t line = 0;
    Point from;
    Point to;
  };
  std::vector<Piece> pieces;
  std::vector<Rect> bounds;
  for (size_t line = 0; line < lines.size(); ++line) {
    for (size_t at = 1; at < lines[line].size(); ++at) {
      pieces.push_back({line, lines[line][at - 1], lines[line][at]});
      bounds.push_back(Rect::between(pieces.back().from, pieces.back().to));
    }
  }
  const drawing::BoxIndex index(bounds);
  int count = 0;
  for (size_t at = 0; at < pieces.size(); ++at) {
    const Piece& a = pieces[at];
    for (const int32_t other : index.within(bounds[at])) {
      const Piece& b = pieces[other];
      if (a.line < b.line && separates(a.from, a.to, b.from, b.to) && separates(b.from, b.to, a.from, a.to)) ++count;
    }
  }
  return count;
}

int Picture::overlaps() const {
  const drawing::BoxIndex index(boxes);
  size_t count = 0;
  for (const Rect& box : boxes) count += index.within(box).size() - 1;
  return static_cast<int>(count / 2);
}

}  // namespace opscope::benchmark
