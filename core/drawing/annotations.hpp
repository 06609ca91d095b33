#pragma once

#include <map>

#include "core/drawing/palette.hpp"
#include "core/drawing/scene.hpp"

namespace opscope::drawing {

/// What a backend or a target says about a node, from best to worst.
enum class Answer : uint8_t { NotNeeded, Yes, Elsewhere, Unknown, Suspect, No };

std::string_view glyphOf(Answer answer);
Color colorOf(Answer answer, const Palette& palette);

/// Why a target fails on a node.
struct Cause {
  std::string op;  ///< that of the node, or of a constant operand
  std::string text;
};

/// A place in every card's badges.
struct Column {
  std::string name;
  std::string label;            ///< short enough for a badge
  bool isTarget = false;        ///< its No marks the whole card. A backend's does not, since fallback covers its gaps.
  std::vector<Answer> answers;  ///< by NodeId, or empty
  std::map<NodeId, Cause> causes;  ///< of a target's No
  std::string cannotLoad;          ///< why the target has no answers: it cannot load the model
};

/// A node's part in the plan that runs.
struct Timing {
  NodeId lead = kNoNode;   ///< the node that shows its step's time; kNoNode where no step covers it
  int32_t fusedNodes = 0;  ///< on a lead, how many other nodes its time covers
  int32_t column = -1;     ///< of the backend that runs it
  bool fellBack = false;
  double ms = -1;    ///< of the steps that it leads; negative where they are not running
  double turns = 1;  ///< of a loop, or of a step inside one
};

struct SlowStep {
  NodeId lead = kNoNode;
  std::string name;
  double ms = 0;
};

/// A figure in the place of a time, such as an error.
struct Mark {
  std::string text;     ///< empty where the node has none
  double severity = 0;  ///< from 0 to 1
  bool isWrong = false;
};

/// What is drawn on top of a scene. It can change without a new layout. The lists by NodeId may be empty.
struct Annotations {
  std::vector<Column> columns;
  std::vector<Timing> times;  ///< by NodeId
  double slowestMs = 0;       ///< of a step
  double totalMs = 0;
  std::vector<SlowStep> slowest;  ///< a few, the slowest first
  std::vector<Mark> marks;        ///< by NodeId
  std::vector<Color> colors;      ///< by NodeId, in the place of the op kind's; kNoColor for a neutral card
  std::vector<bool> isDimmed;     ///< by NodeId

  Timing timeOf(NodeId node) const { return node >= 0 && node < std::ssize(times) ? times[node] : Timing{}; }
};

/// The annotations of a card's nodes, summed up.
struct CardStatus {
  int32_t faults = 0;          ///< nodes that cannot run, fail on a target or are marked as wrong
  double ms = -1;              ///< the total; negative where nothing is running
  bool isPlanned = false;      ///< a step covers some of it
  bool fellBack = false;       ///< some of it
  bool isDimmed = true;        ///< all of it
  const Mark* mark = nullptr;  ///< the worst
  Color tint = kNoColor;       ///< that of the slowest node that has one
};

CardStatus statusOf(const Scene& scene, const Card& card, const Annotations& annotations);
/// The colour of a card's kind, or its tint.
Color colorOf(const Card& card, const CardStatus& status, const Annotations& annotations, const Palette& palette);
/// The colour of a whole card from afar. That tells its time, where there are times and no tints.
Color tileColorOf(const Card& card, const CardStatus& status, const Annotations& annotations, const Palette& palette);

struct BadgeStatus {
  Answer answer = Answer::NotNeeded;  ///< the worst among a group's nodes
  bool isRunning = false;             ///< this backend runs all of the card that runs
};

BadgeStatus badgeOf(const Card& card, const Annotations& annotations, int column);

/// "0.413 ms"
std::string timeText(double ms);

}  // namespace opscope::drawing
