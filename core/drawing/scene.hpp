#pragma once

#include <span>
#include <stop_token>

#include "core/drawing/box_index.hpp"
#include "core/drawing/groups.hpp"
#include "core/drawing/op_kind.hpp"
#include "core/drawing/source.hpp"

namespace opscope::drawing {

struct Card {
  enum class Form : uint8_t {
    Op,         ///< with badges and a time
    Group,      ///< as an op, for all the nodes of a folded group
    Terminal,   ///< an input of the model, or a weight that is unfolded or that nothing reads
    Connector,  ///< stands for a node in another region
  };

  static constexpr double kWidth = 252;
  static constexpr double kPadding = 11;
  static constexpr double kTitleHeight = 31;
  static constexpr double kDetailHeight = 17;
  static constexpr double kFooterHeight = 22;
  /// The strip below a card that only its own edges pass, where their shape is written.
  static constexpr double kShapeHeight = 17;

  NodeId node = kNoNode;  ///< of a group, its first
  Form form = Form::Op;
  OpKind kind = OpKind::Arithmetic;
  bool isOutput = false;
  bool isLoop = false;          ///< it runs a function over and over
  int32_t group = kNoGroup;     ///< the one that it stands for
  bool hidesConstants = false;  ///< some of its operands have no cards
  bool showsConstants = false;  ///< some of its operands are unfolded constants
  bool isUnfolded = false;      ///< it is such a constant
  std::vector<NodeId> members;
  std::string title;
  std::string detail;  ///< the constant operands, which have no cards of their own, or what a group holds
  std::string shape;   ///< of what leaves it
  Rect box;
  double firstExit = 0;  ///< the x of its outermost outgoing edges; both 0 where it has none
  double lastExit = 0;

  bool hasBadges() const { return form == Form::Op || form == Form::Group; }
  bool canUnfold() const { return form == Form::Group || hidesConstants; }
  std::span<const NodeId> nodes() const { return members.empty() ? std::span(&node, 1) : std::span(members); }
  double heightFor(int targetRows) const;
  /// The targets' rows come first, and then the one of our own backends.
  Rect badgeRow(int row) const;
  /// The button that unfolds a group, or the constants of a selected card.
  Rect unfoldBox() const { return {box.right() - 26, box.y + 5, 20, 20}; }
  /// The button on a selected card that folds its constants, or else the group around it.
  Rect foldBox() const { return unfoldBox().moved(canUnfold() ? -23 : 0, 0); }
};

struct Edge {
  int32_t from = 0;  ///< indices of cards
  int32_t to = 0;
  bool isControl = false;
  bool isLoop = false;        ///< it closes a cycle of the graph, and not one that only folding made
  std::vector<Point> points;  ///< as layout::Route has them
};

/// A pipeline's stage, a function or a subgraph.
struct Region {
  static constexpr double kHeaderHeight = 50;
  std::string name;
  std::string caption;
  bool isConditional = false;
  Rect box;
  Point entry;               ///< the top middle of its first card
  size_t number = 0;         ///< from 0, in the order in which the regions run
  bool isContinued = false;  ///< a later piece of a region that is wrapped
};

/// The place of a name scope or a region, which labels the graph from afar.
struct Landmark {
  int32_t group = kNoGroup;
  Rect box;
};

/// A graph as cards and edges, laid out. It is immutable, and knows nothing of colours or times.
struct Scene {
  Source source;
  Grouping grouping;
  std::vector<Card> cards;
  std::vector<Edge> edges;
  std::vector<Region> regions;      ///< side by side, in the order in which they run
  std::vector<Landmark> landmarks;  ///< the outer ones first
  std::vector<NodeId> hostOf;       ///< by NodeId: itself, or for a folded constant one of its readers, or kNoNode
  std::vector<int32_t> cardOf;      ///< by NodeId: the card that holds its host, or -1
  int targetRows = 0;               ///< of badges, on each card
  bool isWrapped = false;
  Rect bounds;
  Point entry;  ///< where reading starts
  BoxIndex cardIndex;
  BoxIndex edgeIndex;

  const Card* cardAt(Point point) const;
  /// Null for kNoNode.
  const Card* cardFor(NodeId node) const;
  /// The smallest open group that holds the card, or null.
  const Group* groupAround(const Card& card) const;
  bool canFold(const Card& card) const { return card.showsConstants || card.isUnfolded || groupAround(card); }
};

/// How many rows of badges the cards have for so many targets.
int targetRowsFor(size_t targetCount);

/// Slow for a large model, so call it off the GUI thread. Throws Cancelled when asked to stop.
Scene buildScene(Source source, int targetRows, const Folding& folding = {}, const std::stop_token& stop = {});

}  // namespace opscope::drawing
