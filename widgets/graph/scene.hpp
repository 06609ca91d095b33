#pragma once

#include <QPolygonF>
#include <QRectF>
#include <QString>

#include "core/workbench/document.hpp"

namespace opscope {

/// Families of ops, in the order of Theme::series.
enum class OpKind : uint8_t { Layer, Activation, Pooling, Image, Control, Arithmetic, Movement };

struct Card {
  enum class Form : uint8_t {
    Op,         ///< with badges and a time
    Terminal,   ///< an input of the model, or a constant that nothing reads
    Connector,  ///< stands for a node in another section
  };

  NodeId node = kNoNode;
  Form form = Form::Op;
  OpKind kind = OpKind::Arithmetic;
  QString title;
  QString shape;
  QString constants;  ///< the shapes of the constant operands, which have no cards of their own
  QRectF box;

  static constexpr double kPadding = 11;
  static constexpr double kTitleHeight = 28;
  static constexpr double kConstantsHeight = 15;
  static constexpr double kFooterHeight = 23;
  QRectF badgeBox(int column) const;
};

struct Edge {
  int32_t from = 0;  ///< indices of cards
  int32_t to = 0;
  bool isControl = false;
  QPolygonF points;  ///< as layout::Route has them
  QRectF bounds;
};

/// A pipeline's section.
struct Region {
  static constexpr double kHeaderHeight = 50;
  QString name;
  QString condition;
  QRectF box;
  QPointF entry;  ///< the top middle of its first card
};

/// A document as cards and edges, laid out. It is immutable, and knows nothing of widgets, colours or times.
struct Scene {
  std::shared_ptr<const Document> document;
  std::vector<Card> cards;
  std::vector<Edge> edges;
  std::vector<Region> regions;  ///< side by side, in the order in which they run
  std::vector<int32_t> cardOf;  ///< by NodeId: its own card, or for a constant that of a reader; else -1
  int badgeCount = 0;           ///< the cards have room for so many
  QRectF bounds;
  QPointF entry;  ///< where reading starts

  const Card* cardAt(QPointF point) const;
  /// Null for kNoNode.
  const Card* cardFor(NodeId node) const;
};

/// Slow for a large model, so call it off the GUI thread. Throws Cancelled when asked to stop.
Scene buildScene(std::shared_ptr<const Document> document, int badgeCount, std::stop_token stop = {});

}  // namespace opscope
