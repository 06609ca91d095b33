#include <fmt/core.h>

#include <map>
#include <unordered_map>

#include "core/drawing/arrangement.hpp"
#include "core/drawing/constants.hpp"
#include "core/framework/dialect.hpp"
#include "core/graph/fed_constant.hpp"
#include "core/tensor/text.hpp"

namespace opscope::drawing {
namespace {

constexpr Rect kTerminalBox{0, 0, Card::kWidth - 32, 28};
constexpr Rect kConnectorBox{0, 0, 150, 22};
constexpr size_t kMostListed = 6;

/// The ops that run a function over and over.
bool isLoop(const Node& node) { return node.op == "While" || node.op == "StatelessWhile" || node.op == "WHILE"; }

/// The main graph comes first. A pipeline's stages follow it, and then the functions.
std::vector<Part> partsOf(const Source& source) {
  const Graph& graph = *source.graph;
  std::vector<Part> parts(1);
  for (const Source::Stage& stage : source.stages) {
    parts.push_back(
        {{stage.name, stage.condition.empty() ? "on every frame" : stage.condition, !stage.condition.empty()}});
  }
  std::map<std::string, const char*> roles;
  for (const Node& node : graph.nodes) {
    if (!isLoop(node)) continue;
    roles[node.stringOr("body", node.stringOr("body_subgraph_index", ""))] = "↻ loop body";
    roles[node.stringOr("cond", node.stringOr("cond_subgraph_index", ""))] = "↻ loop condition";
  }
  roles.erase("");
  for (const Function& function : graph.functions) {
    const std::string_view role =
        roles.contains(function.name) ? roles[function.name] : graph.dialect->wordForFunction();
    const std::string caption =
        fmt::format("{}: {} in, {} out", role, function.arguments.size(), function.results.size());
    parts.push_back({{function.name, caption, true}});
  }
  return parts;
}

class SceneBuilder {
 public:
  SceneBuilder(Source source, int targetRows, const Folding& folding)
      : scene_{.source = std::move(source), .targetRows = targetRows},
        graph_(*scene_.source.graph),
        folding_(folding),
        parts_(partsOf(scene_.source)) {}

  Scene build(const std::stop_token& stop) {
    findHosts();
    findGroups();
    addCards();
    for (const NodeId id : drawn_) connectInputs(id);
    describeCards();
    arrangeParts(scene_, std::move(parts_), stop);
    startAtServedFunction();
    return std::move(scene_);
  }

 private:
  bool isInlined(NodeId id) const { return scene_.hostOf[id] != id; }

  void startAtServedFunction() {
    const Function* served = graph_.dialect->servedFunction(graph_);
    if (served == nullptr) return;
    const auto region = std::ranges::find(scene_.regions, served->name, &Region::name);
    if (region != scene_.regions.end()) scene_.entry = region->entry;
  }

  /// A constant, with the chain that made it, goes into the card of its first reader.
  void findHosts() {
    std::vector<NodeId>& hostOf = scene_.hostOf;
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) hostOf.push_back(id);
    for (const Node& node : graph_.nodes) {
      for (const TensorRef input : node.inputs) {
        if (input && isConstant(scene_.source, input.node)) hostOf[input.node] = kNoNode;
      }
    }
    for (const Endpoint& output : graph_.outputs) hostOf[output.tensor.node] = output.tensor.node;
    isUnfolded_.resize(graph_.nodes.size());
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      isUnfolded_[id] = isInlined(id) && folding_.unfoldedConstants.contains(id);
      if (isUnfolded_[id]) hostOf[id] = id;
      if (!isInlined(id)) drawn_.push_back(id);
    }
    for (const NodeId host : drawn_) hostConstantsOf(host);
  }

  void hostConstantsOf(NodeId host) {
    for (std::vector<NodeId> open{host}; !open.empty();) {
      const Node& reader = graph_.node(open.back());
      open.pop_back();
      for (const TensorRef input : reader.inputs) {
        if (!input || scene_.hostOf[input.node] != kNoNode) continue;
        scene_.hostOf[input.node] = host;
        open.push_back(input.node);
      }
    }
  }

  int32_t findPart(NodeId id) const {
    const std::vector<Source::Stage>& stages = scene_.source.stages;
    const int32_t function = graph_.node(id).function;
    if (function >= 0 && function < std::ssize(graph_.functions)) return 1 + std::ssize(stages) + function;
    const auto stage = std::ranges::find_if(stages, [id](const Source::Stage& candidate) {
      return id >= candidate.firstNode && id < candidate.firstNode + candidate.nodeCount;
    });
    return stage == stages.end() ? 0 : 1 + (stage - stages.begin());
  }

  void findGroups() {
    partOf_.assign(graph_.nodes.size(), -1);
    for (const NodeId id : drawn_) partOf_[id] = findPart(id);
    std::vector<std::string> names;
    names.reserve(parts_.size());
    for (const Part& part : parts_) names.push_back(part.region.name);
    scene_.grouping = groupNodes(graph_, partOf_, names, folding_.leads);
  }

  /// By NodeId, the outermost folded group that holds it. A step counts only where no scope has taken a part of it.
  std::vector<int32_t> foldedGroups() const {
    const Grouping& grouping = scene_.grouping;
    std::vector<int32_t> outermost;
    for (const Group& group : grouping.groups) {
      const int32_t own = folding_.isFolded(group) ? static_cast<int32_t>(outermost.size()) : kNoGroup;
      const int32_t above = group.parent == kNoGroup ? kNoGroup : outermost[group.parent];
      outermost.push_back(above == kNoGroup ? own : above);
    }
    std::vector<int32_t> result(graph_.nodes.size(), kNoGroup);
    for (const NodeId id : drawn_) {
      if (grouping.scopeOf[id] != kNoGroup) result[id] = outermost[grouping.scopeOf[id]];
      if (result[id] != kNoGroup && grouping.stepOf[id] != kNoGroup) outermost[grouping.stepOf[id]] = kNoGroup;
    }
    for (const NodeId id : drawn_) {
      if (result[id] == kNoGroup && grouping.stepOf[id] != kNoGroup) result[id] = outermost[grouping.stepOf[id]];
    }
    return result;
  }

  void addCards() {
    const std::vector<int32_t> groupOf = foldedGroups();
    std::vector<int32_t> cardOfGroup(scene_.grouping.groups.size(), -1);
    scene_.cardOf.assign(graph_.nodes.size(), -1);
    for (const NodeId id : drawn_) {
      const int32_t group = groupOf[id];
      if (group == kNoGroup) {
        scene_.cardOf[id] = add(cardOfNode(id), partOf_[id]);
        continue;
      }
      if (cardOfGroup[group] < 0)
        cardOfGroup[group] = add({.node = id, .form = Card::Form::Group, .group = group}, partOf_[id]);
      scene_.cardOf[id] = cardOfGroup[group];
      scene_.cards[cardOfGroup[group]].members.push_back(id);
    }
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      if (scene_.hostOf[id] != kNoNode) scene_.cardOf[id] = scene_.cardOf[scene_.hostOf[id]];
    }
  }

  OpKind kindOfNode(NodeId id) {
    const auto [entry, isNew] = kinds_.try_emplace(graph_.node(id).op);
    if (isNew) entry->second = kindOf(entry->first);
    return entry->second;
  }

  Card cardOfNode(NodeId id) {
    const Node& node = graph_.node(id);
    Card card{
        .node = id, .kind = kindOfNode(id), .isLoop = isLoop(node), .isUnfolded = isUnfolded_[id], .title = node.op};
    if (node.isPlaceholder() || node.isConstant()) {
      // The region's header already shows its name.
      const std::string prefix = parts_[partOf_[id]].region.name + '/';
      card.form = Card::Form::Terminal;
      card.title = node.name.substr(node.name.starts_with(prefix) ? prefix.size() : 0);
      card.box = kTerminalBox;
      if (card.isUnfolded) card.title = ownName(node).substr(ownName(node).rfind('/') + 1);  // the end says most
      if (isFedConstant(graph_, id)) {
        card.detail = "has a default";
        card.box.width = Card::kWidth + 100;
      }
      return card;
    }
    std::vector<std::string> constants;
    for (const TensorRef input : node.inputs) {
      if (!input) continue;
      card.showsConstants |= isUnfolded_[input.node];
      if (isInlined(input.node) && constants.size() < kMostListed)
        constants.push_back(scene_.source.operandText(input));
    }
    card.hidesConstants = !constants.empty();
    if (card.hidesConstants) card.detail = "const  " + joined(constants);
    return card;
  }

  int32_t add(Card card, int32_t part) {
    const auto index = static_cast<int32_t>(scene_.cards.size());
    scene_.cards.push_back(std::move(card));
    parts_[part].cards.push_back(index);
    return index;
  }

  void link(const Edge& edge, int32_t part) {
    const auto index = static_cast<int32_t>(scene_.edges.size());
    const auto [entry, isNew] = links_.try_emplace(int64_t{edge.from} << 32 | edge.to, index);
    if (!isNew) {
      scene_.edges[entry->second].isControl &= edge.isControl;
      return;
    }
    parts_[part].edges.push_back(index);
    scene_.edges.push_back(edge);
  }

  /// The card in `part` at which the output of `source` leaves for, or arrives from, the part of `far`.
  int32_t connector(NodeId source, int32_t part, NodeId far) {
    const auto [entry, isNew] = connectors_.try_emplace({scene_.cardOf[source], part, partOf_[far]});
    if (!isNew) return entry->second;
    const std::string& name = partOf_[far] == 0 ? graph_.node(far).name : parts_[partOf_[far]].region.name;
    const std::string title = (far == source ? "from " : "to ") + name;
    return entry->second =
               add({.node = far, .form = Card::Form::Connector, .title = title, .box = kConnectorBox}, part);
  }

  void connect(TensorRef source, NodeId reader, bool isControl) {
    const int32_t from = scene_.cardOf[source.node];
    const int32_t to = scene_.cardOf[reader];
    if (from == to && scene_.cards[from].form == Card::Form::Group) return;
    if (!isControl) leaving_.emplace_back(from, source);
    const int32_t fromPart = partOf_[source.node];
    const int32_t toPart = partOf_[reader];
    const bool turnsBack = graph_.dialect->framingOf(graph_, graph_.node(source.node)) == Framing::TurnsBack;
    if (fromPart == toPart) return link({from, to, isControl, turnsBack}, toPart);
    link({from, connector(source.node, fromPart, reader), isControl}, fromPart);
    link({connector(source.node, toPart, source.node), to, isControl}, toPart);
  }

  void connectInputs(NodeId id) {
    const Node& node = graph_.node(id);
    for (const TensorRef input : node.inputs) {
      if (input && !isInlined(input.node)) connect(input, id, false);
    }
    for (const NodeId input : node.controlInputs) {
      if (!isInlined(input)) connect({input, 0}, id, true);
    }
  }

  /// "1×8×8×4", or "1×8×8×4  +2" where tensors of two more shapes leave the card.
  void writeShapes() {
    for (const Endpoint& output : graph_.outputs) {
      const int32_t card = scene_.cardOf[output.tensor.node];
      scene_.cards[card].isOutput = true;
      leaving_.emplace_back(card, output.tensor);
    }
    std::ranges::sort(leaving_);
    auto next = leaving_.begin();
    for (int32_t index = 0; index < std::ssize(scene_.cards); ++index) {
      Card& card = scene_.cards[index];
      const bool isRead = next != leaving_.end() && next->first == index;
      if (isRead || card.form != Card::Form::Group)
        card.shape = scene_.source.shapeText(isRead ? next->second : TensorRef{card.node, 0});
      std::set<std::string> others;
      for (const auto first = next; next != leaving_.end() && next->first == index; ++next) {
        if (next != first && *next != next[-1]) others.insert(scene_.source.shapeText(next->second));
      }
      others.erase(card.shape);
      if (!card.shape.empty() && !others.empty()) card.shape += fmt::format("  +{}", others.size());
    }
  }

  void describeStep(Card& card) {
    card.node = folding_.leads[card.node];
    std::vector<std::string> others;
    for (const NodeId id : card.members) {
      if (id != card.node) others.push_back(graph_.node(id).op);
    }
    card.kind = kindOfNode(card.node);
    card.title = graph_.node(card.node).op;
    card.detail = "+ " + joined(others, " + ");
  }

  /// "14 nodes: 3 Conv2D, 2 Relu". The layers say most about a group, so they come first.
  void describeScope(Card& card) {
    std::map<std::string_view, int> counts;
    for (const NodeId id : card.members) ++counts[graph_.node(id).op];
    std::vector<std::tuple<bool, int, std::string_view>> ranked;
    ranked.reserve(counts.size());
    for (const auto& [op, count] : counts) ranked.emplace_back(kindOf(op) != OpKind::Layer, -count, op);
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), kMostListed));
    std::vector<std::string> listed;
    listed.reserve(ranked.size());
    for (const auto& [isMinor, negated, op] : ranked) listed.push_back(fmt::format("{} {}", -negated, op));
    card.kind = kindOf(std::get<2>(ranked.front()));
    card.title = scene_.grouping.groups[card.group].name;
    card.detail = fmt::format("{} nodes: {}", card.members.size(), joined(listed));
  }

  void describeCards() {
    writeShapes();
    for (Card& card : scene_.cards) {
      if (card.form == Card::Form::Group) {
        scene_.grouping.groups[card.group].kind == Group::Kind::Step ? describeStep(card) : describeScope(card);
      }
      if (card.hasBadges()) card.box = {0, 0, Card::kWidth, card.heightFor(scene_.targetRows)};
    }
  }

  Scene scene_;
  const Graph& graph_;
  const Folding& folding_;
  std::vector<Part> parts_;
  std::vector<NodeId> drawn_;     ///< the nodes that are not inside a reader
  std::vector<bool> isUnfolded_;  ///< by NodeId: a constant that would be inside a reader
  std::vector<int32_t> partOf_;   ///< by NodeId, for those
  std::unordered_map<std::string_view, OpKind> kinds_;
  std::unordered_map<int64_t, int32_t> links_;  ///< both cards to their edge
  std::map<std::tuple<int32_t, int32_t, int32_t>, int32_t> connectors_;
  std::vector<std::pair<int32_t, TensorRef>> leaving_;  ///< a card, and a tensor that is read outside it
};

}  // namespace

Scene buildScene(Source source, int targetRows, const Folding& folding, const std::stop_token& stop) {
  return SceneBuilder(std::move(source), targetRows, folding).build(stop);
}

}  // namespace opscope::drawing
