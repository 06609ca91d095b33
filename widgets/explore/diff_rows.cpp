#include "widgets/explore/diff_rows.hpp"

#include <QStringList>
#include <set>

#include "widgets/explore/coloring.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {

void DiffRows::show(const DiffController::Result& result, std::optional<NodeDiff::Kind> only) {
  beginResetModel();
  result_ = result;
  rows_.clear();
  const bool byWeights = only == NodeDiff::Kind::Weights;
  if (result.diff) {
    for (const NodeDiff& node : result.diff->nodes) {
      if (!only || node.kind == only || (byWeights && node.weights)) rows_.push_back(&node);
    }
  }
  if (byWeights)
    std::ranges::stable_sort(rows_, std::greater(), [](const NodeDiff* node) { return node->weights->relative; });
  endResetModel();
}

int DiffRows::rowOf(NodeId node, bool isInSecond) const {
  if (node == kNoNode || !result_.diff) return -1;
  const Document& document = *(isInSecond ? result_.second : result_.first);
  std::set<NodeId> constants;
  for (std::vector<NodeId> open{node}; !open.empty();) {
    const Node& reader = document.graph->node(open.back());
    open.pop_back();
    for (const TensorRef input : reader.inputs) {
      if (input && isKnownAtLoad(document, input.node) && constants.insert(input.node).second)
        open.push_back(input.node);
    }
  }
  const auto idOf = [&](const NodeDiff* row) { return isInSecond ? row->second : row->first; };
  auto found = std::ranges::find(rows_, node, idOf);
  if (found == rows_.end())
    found = std::ranges::find_if(
        rows_, [&](NodeId id) { return constants.contains(id); }, idOf);
  return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

int DiffRows::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

QVariant DiffRows::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
  return QStringList{"Change", "Op", "Node", "What differs"}.value(section);
}

QVariant DiffRows::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  switch (role) {
    case Qt::DisplayRole: return linesAt(index).join(";  ");
    case Qt::ToolTipRole: return plainTooltip(linesAt(index).join('\n'));
    case Qt::ForegroundRole:
      return index.column() == kKind   ? keyOf(at(index.row()), theme()).color
             : index.column() == kName ? theme().muted
                                       : theme().text;
    default: return {};
  }
}

QStringList DiffRows::linesAt(const QModelIndex& index) const {
  constexpr qsizetype kMostLines = 20;
  const NodeDiff& diff = at(index.row());
  const bool isAdded = diff.first == kNoNode;
  const Document& document = *(isAdded ? result_.second : result_.first);
  const NodeId id = isAdded ? diff.second : diff.first;
  if (index.column() == kKind) return {keyOf(diff, theme()).label};
  if (index.column() == kOp) return {displayText(document.graph->node(id).op)};
  if (index.column() == kName) return {displayText(document.graph->node(id).name)};
  if (isAdded || diff.second == kNoNode) return {tensorLabel(document, {id, 0})};
  QStringList lines;
  for (const std::string& line : describeChanges(diff)) lines << displayText(line);
  if (lines.size() <= kMostLines) return lines;
  return lines.first(kMostLines) << QString("and %1 more").arg(lines.size() - kMostLines);
}

}  // namespace opscope
