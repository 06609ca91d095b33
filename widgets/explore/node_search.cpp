#include "widgets/explore/node_search.hpp"

#include <QRegularExpression>
#include <QStringList>
#include <algorithm>
#include <map>

#include "core/graph/reach.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/node_outputs.hpp"
#include "core/workbench/explore/node_query.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

using Field = QueryTerm::Field;
using NodeTest = std::function<bool(NodeId)>;
using TextTest = std::function<bool(std::string_view)>;

/// One match cannot be interrupted, so both its backtracking and its subject are bounded.
TextTest regexTest(const std::string& source) {
  constexpr size_t kLongestSubject = 2000;
  const QString pattern = QString::fromStdString(source);
  if (const QRegularExpression alone(pattern); !alone.isValid())
    fail("/{}/ is not a regular expression: {}.", source, alone.errorString().toStdString());
  // After "(?i)", the pattern cannot set a limit of its own.
  return [source, regex = QRegularExpression("(*LIMIT_MATCH=200000)(?i)" + pattern)](std::string_view text) {
    if (!regex.isValid()) fail("/{}/ starts with a setting, which a search cannot take. Leave it out.", source);
    const QRegularExpressionMatch match =
        regex.match(QString::fromUtf8(QByteArrayView(text.substr(0, kLongestSubject))));
    if (!match.isValid()) fail("/{}/ takes too long. Avoid a repeat inside a repeat, as in (.*)*.", source);
    return match.hasMatch();
  };
}

TextTest textTest(const QueryTerm& term) {
  if (!term.regex.empty()) return regexTest(term.regex);
  QStringList words;
  for (const std::string& word : term.words) words << QString::fromStdString(word);
  return [words](std::string_view bytes) {
    const QString text = QString::fromUtf8(QByteArrayView(bytes));
    return std::ranges::any_of(words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
  };
}

std::string_view verdictWord(Badge::State state) {
  return std::array{"runs", "fails", "unknown", "", "suspect", "cpu"}[static_cast<size_t>(state)];
}

class TestMaker {
 public:
  explicit TestMaker(const Snapshot& snapshot) : snapshot_(snapshot), graph_(*snapshot.document->graph) {
    for (const Endpoint& input : graph_.inputs) inputs_.emplace(input.tensor.node, input.key);
    for (const Endpoint& output : graph_.outputs) outputs_.emplace(output.tensor.node, output.key);
  }

  /// The test refers to this maker and to the term.
  NodeTest testOf(const QueryTerm& term) const {
    const TextTest holds = textTest(term);
    switch (term.field) {
      case Field::NameOrOp: return [=, this, &term](NodeId id) { return holds(opOf(id)) || isNamed(id, term, holds); };
      case Field::Name: return [=, this, &term](NodeId id) { return isNamed(id, term, holds); };
      case Field::Op: return [=, this](NodeId id) { return holds(opOf(id)); };
      case Field::Sizes: return [this, &term](NodeId id) { return hasShape(id, term.shape); };
      case Field::Dtype: return anyWord(term, &TestMaker::hasDtype);
      case Field::Verdict: return anyWord(term, &TestMaker::hasVerdict);
      case Field::Fails: return failureTest(term, holds);
      case Field::Backend: return backendTest(term, holds);
      case Field::Is: break;
    }
    return anyWord(term, &TestMaker::is);
  }

 private:
  NodeTest anyWord(const QueryTerm& term, bool (TestMaker::*test)(NodeId, std::string_view) const) const {
    return [this, &term, test](NodeId id) {
      return std::ranges::any_of(term.words, [&](const std::string& word) { return (this->*test)(id, word); });
    };
  }

  const std::string& opOf(NodeId id) const { return graph_.node(id).op; }

  /// By its own name, that of one of its tensors, or its key in the signature.
  bool isNamed(NodeId id, const QueryTerm& term, const TextTest& holds) const {
    const Node& node = graph_.node(id);
    const auto holdsName = [&](const std::string& name) { return !name.empty() && holds(name); };
    const auto hasKey = [&](const std::multimap<NodeId, std::string>& keys) {
      const auto [first, last] = keys.equal_range(id);
      return std::any_of(first, last, [&](const auto& entry) { return holdsName(entry.second); });
    };
    const auto isPort = [&](const std::string& word) { return word.substr(0, word.rfind(':')) == node.name; };
    return holds(node.name) || std::ranges::any_of(node.outputs, holdsName, &DeclaredTensor::name) || hasKey(inputs_) ||
           hasKey(outputs_) || std::ranges::any_of(term.words, isPort);
  }

  bool hasShape(NodeId id, const ShapePattern& pattern) const {
    const auto fits = [&](const DeclaredShape& shape) { return shape && pattern.matches(*shape); };
    return std::ranges::any_of(outputTypes(*snapshot_.document, id), fits, &TensorType::shape) ||
           std::ranges::any_of(graph_.node(id).outputs, fits, &DeclaredTensor::shape);
  }

  bool hasDtype(NodeId id, std::string_view name) const {
    const auto fits = [&](DType dtype) { return dtypeName(dtype) == name; };
    return fits(graph_.node(id).value.dtype()) ||
           std::ranges::any_of(outputTypes(*snapshot_.document, id), fits, &TensorType::dtype);
  }

  bool hasVerdict(NodeId id, std::string_view word) const { return verdictWord(snapshot_.verdictAt(id)) == word; }

  bool is(NodeId id, std::string_view what) const {
    if (what == "input") return inputs_.contains(id);
    if (what == "output") return outputs_.contains(id);
    if (what == "constant") return graph_.node(id).isConstant();
    if (what == "folded") return snapshot_.document->nodes[id].folded;
    if (!snapshot_.times) fail("is:{} needs a run. Run or profile the model first.", what);
    const NodeTime time = snapshot_.timeAt(id);
    return what == "fallback" ? time.fellBack : time.step >= 0 && (time.lead != id || time.fusedNodes > 0);
  }

  NodeTest failureTest(const QueryTerm& term, const TextTest& holds) const {
    std::vector<const BadgeColumn*> asked;
    std::vector<std::string> names;
    for (const BadgeColumn& column : snapshot_.columns) {
      if (holds(column.name)) asked.push_back(&column);
      names.push_back(column.name);
    }
    if (asked.empty())
      fail("fails: takes {}, not '{}'. Tick other runtimes under Targets.", joined(names), joined(term.words));
    return [this, asked](NodeId id) {
      return std::ranges::any_of(asked, [&](const BadgeColumn* column) {
        return column->liveBadge(*snapshot_.document, id, snapshot_.times.get()).state == Badge::State::No;
      });
    };
  }

  NodeTest backendTest(const QueryTerm& term, const TextTest& holds) const {
    const bool isRunning = snapshot_.times && std::ranges::any_of(*snapshot_.times->steps, holds, &StepInfo::backend);
    if (!isRunning && std::ranges::none_of(backendNames(), holds)) {
      fail("backend: takes {} or the one that is running, not '{}'. For a target, use fails:", joined(backendNames()),
           joined(term.words));
    }
    return [this, holds](NodeId id) { return holds(snapshot_.backendAt(id)); };
  }

  const Snapshot& snapshot_;
  const Graph& graph_;
  std::multimap<NodeId, std::string> inputs_;  // with their keys
  std::multimap<NodeId, std::string> outputs_;
};

/// Whether the query finds weights by their names alone.
bool asksForNames(const std::vector<QueryTerm>& terms) {
  const auto isByName = [](const QueryTerm& term) {
    return term.isNegated || term.field == Field::Name || (term.field == Field::NameOrOp && !textTest(term)("Const"));
  };
  return std::ranges::all_of(terms, isByName) && !std::ranges::all_of(terms, &QueryTerm::isNegated);
}

bool namesInFull(const std::vector<QueryTerm>& terms, const Node& node) {
  return std::ranges::any_of(terms, [&](const QueryTerm& term) {
    const auto isWhole = [&](const std::string& word) {
      return word == node.name || word.substr(0, word.rfind(':')) == node.name;
    };
    return std::ranges::any_of(term.words, isWhole);
  });
}

/// Converters often leave a layer's name only on its weights, so a part of such a name means the layer.
std::vector<NodeId> withLayersForWeights(const Document& document, const std::vector<QueryTerm>& terms,
                                         const std::vector<NodeId>& matches, const NodeTest& isExcluded) {
  const auto readers = readersOf(*document.graph);
  std::vector<bool> isMatch(document.nodes.size());
  std::vector<bool> isNamedWeight(document.nodes.size());
  for (const NodeId id : matches) {
    const Node& node = document.graph->node(id);
    const bool isWeight = node.isConstant() && isKnownAtLoad(document, id) && !readers[id].empty();
    (isWeight && !namesInFull(terms, node) ? isNamedWeight : isMatch)[id] = true;
  }
  const std::vector<bool> isReached = withReadersOfConstants(document, isNamedWeight);
  std::vector<NodeId> found;
  for (NodeId id = 0; id < std::ssize(isMatch); ++id) {
    // A way through constants ends at a node that runs, or else at one that nothing reads.
    const bool isLayer = isReached[id] && (!isKnownAtLoad(document, id) || readers[id].empty());
    if (isMatch[id] || (isLayer && !isExcluded(id))) found.push_back(id);
  }
  return found;
}

}  // namespace

std::vector<NodeId> findNodes(const Snapshot& snapshot, const QString& query, const std::stop_token& stop) {
  const std::vector<QueryTerm> terms = parseQuery(query.toStdString());
  const TestMaker maker(snapshot);
  std::vector<NodeTest> tests;
  tests.reserve(terms.size());
  for (const QueryTerm& term : terms) tests.push_back(maker.testOf(term));
  std::vector<NodeId> matches;
  for (NodeId id = 0; id < std::ssize(snapshot.document->nodes) && !terms.empty(); ++id) {
    checkStop(stop);
    size_t met = 0;
    while (met < terms.size() && tests[met](id) != terms[met].isNegated) ++met;
    if (met == terms.size()) matches.push_back(id);
  }
  const auto isExcluded = [&](NodeId id) {
    for (size_t i = 0; i < terms.size(); ++i) {
      if (terms[i].isNegated && tests[i](id)) return true;
    }
    return false;
  };
  if (asksForNames(terms)) matches = withLayersForWeights(*snapshot.document, terms, matches, isExcluded);
  std::ranges::stable_partition(matches, [&](NodeId id) { return !isKnownAtLoad(*snapshot.document, id); });
  return matches;
}

}  // namespace opscope
