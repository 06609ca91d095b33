#pragma once

#include <QString>
#include <functional>

#include "core/workbench/engine/document.hpp"

class QColor;

namespace opscope {

struct StepTimes;
struct Theme;

/// What one column says about one node.
struct Badge {
  enum class State : uint8_t { Yes, No, Unknown, NotNeeded, Suspect, Elsewhere };
  State state = State::NotNeeded;
  QString reason;
  bool isRunning = false;   ///< this is the backend that runs the node
  NodeId source = kNoNode;  ///< the constant operand that this is about, where it is not about the node itself
  QString evidence;         ///< how a target's answer is known

  QString glyph() const;
  QColor color(const Theme& colors) const;
};

/// A place in every card's row of badges.
struct BadgeColumn {
  std::string name;  ///< the badge is filled in where a step's backend has this name
  QString label;     ///< short enough for a badge
  std::function<Badge(const Document&, NodeId)> badge;
  /// Marks the whole card, so that it shows at any zoom. Empty for a backend, since fallback covers its gaps.
  std::function<bool(NodeId)> fails;
  /// Why the target cannot load the document at all. Such a column has one line, and no badges.
  QString cannotLoad;
  Badge summary;  ///< of a target: its verdict on the whole document, in a few words

  bool isTarget() const { return fails != nullptr; }
  /// The badge in the light of what is running. `times` is null where nothing is.
  Badge liveBadge(const Document& document, NodeId node, const StepTimes* times) const;
};

/// "Cast, Transform and 2 more": each name once, in the order given.
QString fewNames(const std::vector<std::string_view>& names);

/// A column for each of our own backends.
std::vector<BadgeColumn> backendColumns();

}  // namespace opscope
