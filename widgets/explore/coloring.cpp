#include "widgets/explore/coloring.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/workbench/compare/diffing.hpp"
#include "core/workbench/engine/node_outputs.hpp"
#include "widgets/compare/compare_controller.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

using Key = Coloring::Key;
constexpr int kNoKey = -1;
constexpr int kBands = 5;

/// From calm to alarming.
std::array<QColor, kBands> rampOf(const Theme& colors) {
  return {colors.accent, colors.series[2], colors.series[5], colors.series[3], colors.bad};
}

/// Colours each node by the key at its index.
Coloring byIndex(const Snapshot& snapshot, std::vector<Key> keys, const std::function<int(NodeId)>& indexAt) {
  Coloring coloring{std::vector<uint32_t>(snapshot.document->nodes.size()), std::move(keys)};
  for (NodeId id = 0; id < std::ssize(coloring.colors); ++id) {
    if (const int index = indexAt(id); index != kNoKey) coloring.colors[id] = coloring.legend[index].color.rgba();
  }
  return coloring;
}

/// As `byIndex`, but the legend has only the keys in use, each with its number of nodes.
Coloring byClass(const Snapshot& snapshot, std::vector<Key> keys, const std::function<int(NodeId)>& indexAt) {
  std::vector<int> counts(keys.size());
  Coloring coloring = byIndex(snapshot, std::move(keys), [&](NodeId id) {
    const int index = isKnownAtLoad(*snapshot.document, id) ? kNoKey : indexAt(id);
    if (index != kNoKey) ++counts[index];
    return index;
  });
  for (size_t i = 0; const Key& key : std::exchange(coloring.legend, {})) {
    if (const int count = counts[i++]; count > 0)
      coloring.legend.push_back({key.label + QString(" (%L1)").arg(count), key.color});
  }
  return coloring;
}

Coloring withNote(Coloring coloring, const QString& note) {
  coloring.note = note;
  return coloring;
}

Coloring onlyNote(const Snapshot& snapshot, const QString& note) {
  return {std::vector<uint32_t>(snapshot.document->nodes.size()), {}, note};
}

/// The lower bounds of all bands but the first. They are round (1, 3, 10, 30), so live times seldom move them.
std::array<double, kBands - 1> boundsBelow(double largest) {
  const auto boundAt = [](int step) { return std::pow(10.0, std::floor(step / 2.0)) * (step % 2 == 0 ? 1 : 3); };
  int step = 2 * static_cast<int>(std::floor(std::log10(largest))) + 1;
  if (boundAt(step) > largest) --step;
  return {boundAt(step - 3), boundAt(step - 2), boundAt(step - 1), boundAt(step)};
}

/// Bands on a logarithmic scale, up to the largest amount. A node with no amount stays neutral.
Coloring byAmount(const Snapshot& snapshot, const Theme& colors, const std::function<double(NodeId)>& amountAt,
                  QString (*textOf)(double)) {
  std::vector<double> amounts(snapshot.document->nodes.size());
  double largest = 0;
  for (NodeId id = 0; id < std::ssize(amounts); ++id) {
    if (!isKnownAtLoad(*snapshot.document, id)) amounts[id] = amountAt(id);
    largest = std::max(largest, amounts[id]);
  }
  if (!(largest > 0) || std::isinf(largest)) return onlyNote(snapshot, {});
  const auto bounds = boundsBelow(largest);
  const auto ramp = rampOf(colors);
  std::vector<Key> keys{{"< " + textOf(bounds[0]), ramp[0]}};
  for (size_t i = 0; i < bounds.size(); ++i) keys.push_back({"≥ " + textOf(bounds[i]), ramp[i + 1]});
  return byIndex(snapshot, std::move(keys), [&](NodeId id) {
    return amounts[id] > 0 ? static_cast<int>(std::ranges::upper_bound(bounds, amounts[id]) - bounds.begin()) : kNoKey;
  });
}

QString scaled(double amount, const char* unit) {
  for (const auto& [size, prefix] : {std::pair{1e12, "T"}, {1e9, "G"}, {1e6, "M"}, {1e3, "k"}}) {
    if (amount >= size) return QString("%1 %2%3").arg(amount / size).arg(prefix, unit);
  }
  return QString("%1 %2").arg(amount).arg(unit).trimmed();
}

double bytesOf(const TensorType& type) {
  if (!type.shape || !isFullyKnown(*type.shape)) return 0;
  auto bytes = static_cast<double>(elementSize(type.dtype));
  for (const int64_t size : *type.shape) bytes *= static_cast<double>(size);
  return bytes;
}

/// What a node writes, and the constants that it reads.
double memoryAt(const Document& document, NodeId id) {
  double bytes = 0;
  for (const TensorType& output : outputTypes(document, id)) bytes += bytesOf(output);
  for (const TensorRef input : document.graph->node(id).inputs) {
    if (!input || !isKnownAtLoad(document, input.node)) continue;
    const std::vector<TensorType> types = outputTypes(document, input.node);
    if (input.port >= 0 && input.port < std::ssize(types)) bytes += bytesOf(types[input.port]);
  }
  return bytes;
}

/// The cards have these colours by themselves.
Coloring byOpKind(const Theme& colors) {
  Coloring coloring;
  for (const char* name : {"layer", "activation", "pooling", "image", "control", "math", "movement"})
    coloring.legend.push_back({name, colors.seriesAt(coloring.legend.size())});
  return coloring;
}

Coloring byVerdict(const Snapshot& snapshot, const Theme& colors) {
  using enum Badge::State;
  constexpr std::array<std::pair<Badge::State, const char*>, 5> kVerdicts{
      {{No, "fails"}, {Suspect, "suspect"}, {Unknown, "unknown"}, {Elsewhere, "left to the CPU"}, {Yes, "runs"}}};
  std::vector<Key> keys;
  keys.reserve(kVerdicts.size());
  for (const auto& [state, word] : kVerdicts)
    keys.push_back({Badge{state}.glyph() + ' ' + word, Badge{state}.color(colors)});
  const Coloring coloring = byClass(snapshot, std::move(keys), [&](NodeId id) {
    const auto found =
        std::ranges::find(kVerdicts, snapshot.verdictAt(id), &std::pair<Badge::State, const char*>::first);
    return found == kVerdicts.end() ? kNoKey : static_cast<int>(found - kVerdicts.begin());
  });
  return withNote(coloring, coloring.legend.empty() ? "Tick a runtime that loads this model under Targets."
                                                    : "the worst of the targets");
}

Coloring byBackend(const Snapshot& snapshot, const Theme& colors) {
  std::vector<std::string> names = backendNames();
  if (snapshot.times) {
    for (const StepInfo& step : *snapshot.times->steps) {
      if (std::ranges::count(names, step.backend) == 0) names.push_back(step.backend);
    }
  }
  std::vector<Key> keys;
  keys.reserve(names.size());
  for (const std::string& name : names) keys.push_back({displayText(name), colors.seriesAt(keys.size())});
  const auto indexAt = [&](NodeId id) {
    const auto found = std::ranges::find(names, snapshot.backendAt(id));
    return found == names.end() ? kNoKey : static_cast<int>(found - names.begin());
  };
  return withNote(byClass(snapshot, std::move(keys), indexAt),
                  snapshot.times ? "" : "not run yet: the first with a kernel");
}

Coloring byTime(const Snapshot& snapshot, const Theme& colors) {
  const auto timeAt = [&](NodeId id) {
    const NodeId lead = snapshot.timeAt(id).lead;
    return lead == kNoNode ? 0 : snapshot.timeAt(lead).ms;
  };
  const Coloring coloring = byAmount(snapshot, colors, timeAt, [](double ms) {
    return ms < 1 ? QString("%1 µs").arg(1000 * ms) : QString("%1 ms").arg(ms);
  });
  return withNote(coloring, coloring.legend.empty() ? "Run or profile the model to time its nodes." : "for each step");
}

/// Sizes that depend on a dynamic shape cannot be counted, and the legend must say so.
bool hasUnknownShapes(const Document& document) { return std::ranges::any_of(document.nodes, &NodeReport::isDeferred); }

Coloring byMultiplyAdds(const Snapshot& snapshot, const Theme& colors) {
  const auto countAt = [&](NodeId id) { return static_cast<double>(snapshot.document->nodes[id].multiplyAdds); };
  const Coloring coloring = byAmount(snapshot, colors, countAt, [](double count) { return scaled(count, ""); });
  if (coloring.legend.empty()) return withNote(coloring, "No convolution or matrix product has known shapes.");
  return withNote(coloring, hasUnknownShapes(*snapshot.document) ? "known shapes only" : "");
}

Coloring byMemory(const Snapshot& snapshot, const Theme& colors) {
  const auto bytesAt = [&](NodeId id) { return memoryAt(*snapshot.document, id); };
  const Coloring coloring = byAmount(snapshot, colors, bytesAt, [](double bytes) { return scaled(bytes, "B"); });
  if (coloring.legend.empty()) return withNote(coloring, "No shape is known. Give the sizes in the Model panel.");
  return withNote(coloring, hasUnknownShapes(*snapshot.document) ? "known shapes only" : "outputs and weights");
}

Coloring byError(const ColorSources& sources, const Theme& colors) {
  if (sources.errors.size() != sources.snapshot.document->nodes.size())
    return onlyNote(sources.snapshot, "Compare two backends or models with Run > Compare.");
  const auto ramp = rampOf(colors);
  const QString limit = QString::number(Difference::kShareOfOwnSize);
  std::vector<Key> keys{
      {"≤ 1e-6", ramp[0]}, {"≤ 1e-5", ramp[1]}, {"≤ 1e-4", ramp[2]}, {"≤ " + limit, ramp[3]}, {"✗ wrong", ramp[4]}};
  const std::array bounds{severityOf({.relative = 1e-6}), severityOf({.relative = 1e-5}),
                          severityOf({.relative = 1e-4})};
  const auto indexAt = [&](NodeId id) {
    const NodeMark& mark = sources.errors[id];
    if (mark.text.isEmpty()) return kNoKey;
    return mark.isWrong ? kBands - 1
                        : static_cast<int>(std::ranges::lower_bound(bounds, mark.severity) - bounds.begin());
  };
  return withNote(byIndex(sources.snapshot, std::move(keys), indexAt), "of the tensor's range");
}

/// A card takes the colour of its own change, or else that of a constant which it reads.
Coloring byDiff(const ColorSources& sources, const Theme& colors) {
  if (!sources.diff) return onlyNote(sources.snapshot, "Choose a second model in Run > Compare.");
  const Document& document = *sources.snapshot.document;
  Coloring coloring = onlyNote(sources.snapshot, sources.diff->nodes.empty() ? "The models are the same." : "");
  std::map<NodeDiff::Kind, std::vector<bool>> members;
  for (const NodeDiff& node : sources.diff->nodes) {
    const NodeId id = sources.showsSecond ? node.second : node.first;
    if (id == kNoNode) continue;
    members.try_emplace(node.kind, document.nodes.size()).first->second[id] = true;
    if (node.kind != NodeDiff::Kind::Renamed) coloring.colors[id] = keyOf(node, colors).color.rgba();
  }
  for (const auto& [kind, isMember] : members) {
    const Key& key = coloring.legend.emplace_back(keyOf({.kind = kind}, colors));
    const std::vector<bool> isShown = withReadersOfConstants(document, isMember);
    for (size_t id = 0; id < isShown.size(); ++id) {
      if (isShown[id] && coloring.colors[id] == 0) coloring.colors[id] = key.color.rgba();
    }
  }
  return coloring;
}

}  // namespace

Coloring::Key keyOf(const NodeDiff& node, const Theme& colors) {
  const auto index = static_cast<size_t>(node.kind);
  return {QString("+−~≠→").at(index) + (' ' + displayText(kindName(node.kind))),
          std::array{colors.good, colors.bad, colors.series[3], colors.series[1], colors.series[6]}[index]};
}

Coloring colorNodes(ColorBy by, const ColorSources& sources, const Theme& colors) {
  switch (by) {
    case ColorBy::OpKind: break;
    case ColorBy::Verdict: return byVerdict(sources.snapshot, colors);
    case ColorBy::Backend: return byBackend(sources.snapshot, colors);
    case ColorBy::Time: return byTime(sources.snapshot, colors);
    case ColorBy::MultiplyAdds: return byMultiplyAdds(sources.snapshot, colors);
    case ColorBy::Memory: return byMemory(sources.snapshot, colors);
    case ColorBy::Error: return byError(sources, colors);
    case ColorBy::Diff: return byDiff(sources, colors);
  }
  return byOpKind(colors);
}

}  // namespace opscope
