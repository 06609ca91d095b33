#include "widgets/graph/scene.hpp"

#include <QStringList>
#include <map>
#include <set>

#include "core/layout/layout.hpp"
#include "core/tensor/error.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

constexpr double kCardWidth = 252;
constexpr std::array<double, 4> kBadgeWidths{54, 57, 67, 43};  // the backends' row; the longer names come in the middle
constexpr int kBackendBadges = kBadgeWidths.size();
constexpr int kTargetsInRow = 2;
constexpr double kBadgeHeight = 18;
constexpr double kBadgeGap = 3;
constexpr double kRegionPadding = 18;
constexpr double kRegionGap = 30;
constexpr layout::Spacing kSpacing{.betweenLayers = 24, .betweenBoxes = 24};

int rowOfBadge(int column) { return column < kBackendBadges ? 0 : 1 + (column - kBackendBadges) / kTargetsInRow; }

OpKind kindOf(const QString& op) {
  static const std::vector<std::pair<OpKind, QStringList>> kWords{
      {OpKind::Layer, {"conv", "matmul", "fully_connected", "lstm", "einsum"}},
      {OpKind::Activation, {"elu", "sigmoid", "logistic", "softmax", "tanh", "swish", "softplus"}},
      {OpKind::Pooling, {"pool", "mean", "sum", "norm", "reduce", "argm"}},
      {OpKind::Image, {"resize", "crop", "rotate", "flip", "transform", "suppression", "decode"}},
      {OpKind::Control, {"switch", "merge", "while", "enter", "exit", "iteration", "loop", "call", "placeholder"}},
      {OpKind::Movement,
       {"shape", "pad", "concat", "slice", "split", "transpose", "squeeze", "expand", "pack", "gather", "identity",
        "tile", "cast", "quantize", "const"}},
  };
  for (const auto& [kind, words] : kWords) {
    for (const QString& word : words) {
      if (op.contains(word, Qt::CaseInsensitive)) return kind;
    }
  }
  return OpKind::Arithmetic;
}

/// Mirrors a drawing that starts on its right, so that a section's first card is near its header.
void startOnTheLeft(layout::Geometry& geometry) {
  const auto first = std::ranges::min_element(geometry.boxes, {}, &layout::Rect::y);
  if (first->x + first->width / 2 <= geometry.width / 2) return;
  for (layout::Rect& box : geometry.boxes) box.x = geometry.width - box.x - box.width;
  for (layout::Route& route : geometry.routes) {
    for (layout::Point& point : route.points) point.x = geometry.width - point.x;
  }
}

/// The cards and edges of one section or function, or of the main graph.
struct Column {
  std::vector<int32_t> cards;
  std::vector<int32_t> edges;
};

class SceneBuilder {
 public:
  SceneBuilder(std::shared_ptr<const Document> document, int badgeCount)
      : document_(*document),
        graph_(*document->graph),
        badgeRows_(rowOfBadge(badgeCount - 1) + 1),
        columns_(1 + document->sections.size() + document->graph->functions.size()) {
    scene_.document = std::move(document);
    scene_.badgeCount = badgeCount;
    scene_.cardOf.assign(graph_.nodes.size(), -1);
  }

  Scene build(const std::stop_token& stop) {
    findInlined();
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      if (!inlined_[id]) scene_.cardOf[id] = add(cardOfNode(id), columnOf(id));
    }
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      if (!inlined_[id]) connectInputs(id);
    }
    for (size_t column = 0; column < columns_.size(); ++column) place(column, stop);
    return std::move(scene_);
  }

 private:
  /// Column 0 holds the main graph. The sections follow it, and then the functions.
  size_t columnOf(NodeId node) const {
    const int32_t function = graph_.node(node).function;
    const bool isInFunction = function >= 0 && function < std::ssize(graph_.functions);
    return 1 + (isInFunction ? std::ssize(document_.sections) + function : sectionOf(document_, node));
  }

  Region regionOf(size_t column) const {
    if (column <= document_.sections.size()) {
      const Section& section = document_.sections[column - 1];
      return {displayText(section.name), displayText(section.condition)};
    }
    const Function& function = graph_.functions[column - 1 - document_.sections.size()];
    return {displayText(function.name), QString("%1: %2 in, %3 out")
                                            .arg(graph_.dialect == Dialect::TfLite ? "subgraph" : "function")
                                            .arg(function.arguments.size())
                                            .arg(function.results.size())};
  }

  void findInlined() {
    inlined_.assign(graph_.nodes.size(), false);
    for (const Node& node : graph_.nodes) {
      for (const TensorRef input : node.inputs) {
        if (input && isKnownAtLoad(document_, input.node)) inlined_[input.node] = true;
      }
    }
    for (const Endpoint& output : graph_.outputs) inlined_[output.tensor.node] = false;
  }

  /// Leaves out the section's name, which its header already shows.
  QString nameInSection(NodeId id) const {
    const std::string& name = graph_.node(id).name;
    const int section = sectionOf(document_, id);
    const std::string prefix = section < 0 ? "" : document_.sections[section].name + '/';
    return displayText(name.starts_with(prefix) ? name.substr(prefix.size()) : name);
  }

  Card cardOfNode(NodeId id) const {
    const Node& node = graph_.node(id);
    Card card{.node = id, .title = displayText(node.op), .shape = shapeLabel(document_, {id, 0})};
    card.kind = kindOf(card.title);
    if (node.isPlaceholder() || node.isConstant()) {
      card.form = Card::Form::Terminal;
      card.title = nameInSection(id);
      card.box.setSize({kCardWidth - 32, Card::kTitleHeight});
      return card;
    }
    QStringList constants;
    for (const TensorRef input : node.inputs) {
      if (input && inlined_[input.node]) constants << shapeLabel(document_, input);
    }
    card.constants = constants.join("  ·  ");
    card.box.setSize({kCardWidth, Card::kTitleHeight + (card.constants.isEmpty() ? 0 : Card::kConstantsHeight) +
                                      badgeRows_ * (kBadgeHeight + kBadgeGap) + Card::kFooterHeight});
    return card;
  }

  int32_t add(Card card, size_t column) {
    const auto index = static_cast<int32_t>(scene_.cards.size());
    scene_.cards.push_back(std::move(card));
    columns_[column].cards.push_back(index);
    return index;
  }

  void link(int32_t from, int32_t to, size_t column, bool isControl) {
    if (!links_.emplace(from, to).second) return;
    columns_[column].edges.push_back(static_cast<int32_t>(scene_.edges.size()));
    scene_.edges.push_back({.from = from, .to = to, .isControl = isControl});
  }

  /// The card in `column` at which the output of `source` leaves for, or arrives from, the section of `far`.
  int32_t connector(NodeId source, size_t column, NodeId far) {
    const auto [entry, isNew] = connectors_.try_emplace({source, column, columnOf(far)});
    if (!isNew) return entry->second;
    const int section = sectionOf(document_, far);
    const QString name = displayText(section < 0 ? graph_.node(far).name : document_.sections[section].name);
    const Card card{.node = far,
                    .form = Card::Form::Connector,
                    .title = (far == source ? "from " : "to ") + name,
                    .box = {0, 0, 150, 22}};
    return entry->second = add(card, column);
  }

  void connect(NodeId from, NodeId to, bool isControl) {
    const size_t fromColumn = columnOf(from);
    const size_t toColumn = columnOf(to);
    if (fromColumn == toColumn) return link(scene_.cardOf[from], scene_.cardOf[to], toColumn, isControl);
    link(scene_.cardOf[from], connector(from, fromColumn, to), fromColumn, isControl);
    link(connector(from, toColumn, from), scene_.cardOf[to], toColumn, isControl);
  }

  /// Puts a constant, and the chain that made it, into a reader's card.
  void host(NodeId constant, int32_t card) {
    std::vector<NodeId> open{constant};
    while (!open.empty()) {
      const NodeId id = open.back();
      open.pop_back();
      if (scene_.cardOf[id] >= 0) continue;
      scene_.cardOf[id] = card;
      for (const TensorRef input : graph_.node(id).inputs) {
        if (input) open.push_back(input.node);
      }
    }
  }

  void connectInputs(NodeId id) {
    for (const TensorRef input : graph_.node(id).inputs) {
      if (!input) continue;
      inlined_[input.node] ? host(input.node, scene_.cardOf[id]) : connect(input.node, id, false);
    }
    for (const NodeId input : graph_.node(id).controlInputs) {
      if (!inlined_[input]) connect(input, id, true);
    }
  }

  layout::Geometry arrange(const Column& column, const std::stop_token& stop) const {
    std::vector<layout::Box> boxes;
    std::vector<int32_t> boxOf(scene_.cards.size());
    for (const int32_t card : column.cards) {
      boxOf[card] = static_cast<int32_t>(boxes.size());
      const QSizeF size = scene_.cards[card].box.size();
      boxes.push_back({static_cast<float>(size.width()), static_cast<float>(size.height())});
    }
    std::vector<layout::Link> links;
    links.reserve(column.edges.size());
    for (const int32_t edge : column.edges)
      links.push_back({boxOf[scene_.edges[edge].from], boxOf[scene_.edges[edge].to]});
    layout::Geometry geometry = layout::arrange(boxes, links, kSpacing, stop);
    if (stop.stop_requested()) throw Cancelled();
    startOnTheLeft(geometry);
    return geometry;
  }

  /// Lays a column out, to the right of those before it.
  void place(size_t index, const std::stop_token& stop) {
    const Column& column = columns_[index];
    if (column.cards.empty()) return;
    const layout::Geometry geometry = arrange(column, stop);
    const bool isFirst = scene_.bounds.isNull();
    const QPointF corner(isFirst ? 0 : scene_.bounds.right() + kRegionGap, 0);
    const QPointF origin = corner + QPointF(kRegionPadding, index > 0 ? Region::kHeaderHeight + 12 : kRegionPadding);
    QPointF entry(0, std::numeric_limits<double>::max());
    for (size_t i = 0; i < column.cards.size(); ++i) {
      QRectF& box = scene_.cards[column.cards[i]].box;
      box.moveTopLeft(origin + QPointF(geometry.boxes[i].x, geometry.boxes[i].y));
      if (box.top() < entry.y()) entry = {box.center().x(), box.top()};
    }
    for (size_t i = 0; i < column.edges.size(); ++i) {
      Edge& edge = scene_.edges[column.edges[i]];
      for (const layout::Point point : geometry.routes[i].points) edge.points << origin + QPointF(point.x, point.y);
      edge.bounds = edge.points.boundingRect().adjusted(-8, -8, 8, 8);
    }
    const QRectF box(corner, origin + QPointF(geometry.width + kRegionPadding, geometry.height + kRegionPadding));
    if (isFirst) scene_.entry = entry;
    scene_.bounds |= box;
    if (index == 0) return;
    Region& region = scene_.regions.emplace_back(regionOf(index));
    region.box = box;
    region.entry = entry;
  }

  const Document& document_;
  const Graph& graph_;
  int badgeRows_;
  std::vector<Column> columns_;
  Scene scene_;
  std::vector<bool> inlined_;
  std::set<std::pair<int32_t, int32_t>> links_;
  std::map<std::tuple<NodeId, size_t, size_t>, int32_t> connectors_;
};

}  // namespace

QRectF Card::badgeBox(int column) const {
  const double top = box.top() + kTitleHeight + (constants.isEmpty() ? 0 : kConstantsHeight) +
                     rowOfBadge(column) * (kBadgeHeight + kBadgeGap);
  double left = box.left() + kPadding;
  if (column >= kBackendBadges) {
    constexpr double kPitch = (kCardWidth - 2 * kPadding + kBadgeGap) / kTargetsInRow;
    return {left + (column - kBackendBadges) % kTargetsInRow * kPitch, top, kPitch - kBadgeGap, kBadgeHeight};
  }
  for (int i = 0; i < column; ++i) left += kBadgeWidths[i] + kBadgeGap;
  return {left, top, kBadgeWidths[column], kBadgeHeight};
}

const Card* Scene::cardAt(QPointF point) const {
  const auto found = std::ranges::find_if(cards, [&](const Card& card) { return card.box.contains(point); });
  return found == cards.end() ? nullptr : &*found;
}

const Card* Scene::cardFor(NodeId node) const {
  return node >= 0 && node < std::ssize(cardOf) && cardOf[node] >= 0 ? &cards[cardOf[node]] : nullptr;
}

Scene buildScene(std::shared_ptr<const Document> document, int badgeCount, std::stop_token stop) {
  return SceneBuilder(std::move(document), badgeCount).build(stop);
}

}  // namespace opscope
