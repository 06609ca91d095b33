#include "widgets/targets/op_table.hpp"

#include "core/tensor/text.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/remedy_offers.hpp"
#include "widgets/targets/target_badges.hpp"

namespace opscope {
namespace {

using State = Badge::State;
using Check = TargetController::Check;

int severityOf(State state) {
  constexpr std::array kOrder{State::NotNeeded, State::Yes,     State::Elsewhere,
                              State::Unknown,   State::Suspect, State::No};
  return static_cast<int>(std::ranges::find(kOrder, state) - kOrder.begin());
}

/// `reason` is asked only for the first node of each worse state.
void count(OpTable::Cell& cell, State state, NodeId node, const std::function<QString()>& reason) {
  if (severityOf(state) < severityOf(cell.state)) return;
  if (state != cell.state || cell.reason.isEmpty()) cell = {.state = state, .reason = reason()};
  if (node != kNoNode) cell.nodes.push_back(node);
}

OpTable::Column columnOf(const NamedTarget& target) {
  const bool hasReleases = !target.family->releases().empty();
  return {displayText(target.family->shortName()), hasReleases ? displayText(target.release.text()) : QString(), false,
          target};
}

/// By node: whether targets are asked about it. The rest is unused, or only our picture of a library's work.
std::vector<bool> askedNodes(const CheckSubject& subject) {
  std::vector<bool> isAsked(subject.nodeNames.size());
  for (const CheckSubject::Part& part : subject.parts)
    std::copy(part.subject.isNeeded.begin(), part.subject.isNeeded.end(), isAsked.begin() + part.firstNode);
  for (const CheckSubject::Call& call : subject.calls) {
    for (const NodeId node : call.nodes) isAsked[node] = true;
  }
  return isAsked;
}

class Tally {
 public:
  Tally(const Document& document, const std::vector<const Check*>& checks, size_t backends) : document_(document) {
    for (const Check* check : checks) table_.columns.push_back(columnOf(check->target));
    for (size_t i = 0; i < backends; ++i)
      table_.columns.push_back({.title = displayText(backendNames()[i]), .isOurs = true});
    for (NodeId id = 0; id < std::ssize(document.nodes); ++id) {
      const Node& node = document.graph->node(id);
      const auto objects = [id](const Check* check) { return !check->report->answers[id].findings.empty(); };
      if ((node.isConstant() || node.isPlaceholder()) && std::ranges::none_of(checks, objects)) continue;
      OpTable::Row& row = rowOf(node.op);
      row.nodes.push_back(id);
      row.multiplyAdds += document.nodes[id].multiplyAdds;
    }
  }

  void addTarget(size_t column, const TargetReport& report, const std::vector<bool>& isAsked) {
    for (OpTable::Row& row : table_.rows) {
      for (const NodeId id : row.nodes) addAnswer(row.cells[column], report.answers[id], id, isAsked[id]);
    }
    for (const Finding& finding : report.findings) {
      if (finding.nodes.empty())
        count(rowOf(titleOf(finding).toStdString()).cells[column], badgeOf(finding).state, kNoNode,
              [&] { return displayText(finding.reason); });
    }
  }

  void addBackend(size_t column, const BadgeColumn& backend) {
    for (OpTable::Row& row : table_.rows) {
      for (const NodeId id : row.nodes) {
        const Badge badge = backend.badge(document_, id);
        count(row.cells[column], badge.state, id, [&] { return badge.reason; });
      }
    }
  }

  OpTable finish() {
    for (OpTable::Row& row : table_.rows) {
      for (size_t i = 0; i < row.cells.size(); ++i) {
        OpTable::Cell& cell = row.cells[i];
        if (!table_.columns[i].isOurs)
          row.trouble = std::max(row.trouble, severityOf(cell.state) - severityOf(State::Yes));
        if (cell.state != State::NotNeeded && !cell.nodes.empty()) cell.text = QString("%L1").arg(cell.nodes.size());
      }
    }
    return std::move(table_);
  }

 private:
  static void addAnswer(OpTable::Cell& cell, const NodeAnswer& answer, NodeId node, bool isAsked) {
    if (answer.findings.empty()) {
      isAsked = isAsked || !answer.kernels.empty();  // some runtimes load what they never run
      return count(cell, isAsked ? State::Yes : State::NotNeeded, node, [&]() -> QString {
        if (!isAsked) return "is not asked to run it";
        return answer.kernels.empty() ? "nothing stops it" : "calls " + displayText(joined(answer.kernels));
      });
    }
    const Finding& worst = *std::ranges::max_element(
        answer.findings, {}, [](const Finding& finding) { return severityOf(badgeOf(finding).state); });
    count(cell, badgeOf(worst).state, node, [&] { return displayText(worst.reason); });
  }

  OpTable::Row& rowOf(const std::string& op) {
    const auto [place, isNew] = rowByOp_.try_emplace(op, table_.rows.size());
    if (isNew)
      table_.rows.push_back({.op = displayText(op), .cells = std::vector<OpTable::Cell>(table_.columns.size())});
    return table_.rows[place->second];
  }

  const Document& document_;
  OpTable table_;
  std::map<std::string, size_t> rowByOp_;
};

}  // namespace

OpTable tallyOps(const Document& document, const CheckSubject* subject, const std::vector<BadgeColumn>& columns,
                 const std::vector<Check>& checks) {
  std::vector<const Check*> loading;
  QStringList refusals;
  for (const Check& check : checks) {
    if (!subject || !check.report || check.report->answers.size() != document.nodes.size()) continue;
    if (const Finding* refusal = refusalIn(*check.report)) {
      refusals << displayText(check.target.name + ": " + refusal->reason);
    } else {
      loading.push_back(&check);
    }
  }
  const size_t backends = backendNames().size();
  Tally tally(document, loading, backends);
  const std::vector<bool> isAsked = subject ? askedNodes(*subject) : std::vector<bool>();
  for (size_t i = 0; i < loading.size(); ++i) tally.addTarget(i, *loading[i]->report, isAsked);
  for (size_t i = 0; i < backends; ++i) tally.addBackend(loading.size() + i, columns[i]);
  OpTable table = tally.finish();
  table.refusals = refusals;
  return table;
}

const KernelMatrix& kernelMatrixFor(const std::vector<Check>& checks) {
  for (const Check& check : checks) {
    if (const KernelMatrix* matrix = kernelMatrixOf(*check.target.family)) return *matrix;
  }
  return kernelMatrix();
}

OpTable listKernels(const std::vector<Check>& checks) {
  const KernelMatrix& matrix = kernelMatrixFor(checks);
  OpTable table;
  for (const std::string& kernel : matrix.kernels()) table.rows.push_back({.op = displayText(kernel)});
  for (const auto& family : matrix.columns()) {
    const auto chosen = std::ranges::find(checks, family, [](const Check& check) { return check.target.family; });
    const NamedTarget target =
        chosen == checks.end() ? NamedTarget::of(family, family->releases().back()) : chosen->target;
    table.columns.push_back(columnOf(target));
    for (size_t row = 0; row < table.rows.size(); ++row) {
      const std::string& kernel = matrix.kernels()[row];
      const QString arrival = displayText(arrivalText(*family, kernel));
      table.rows[row].cells.push_back({isPresent(*family->kernels(), kernel, target.release) ? State::Yes : State::No,
                                       arrival, "Arrived in: " + arrival});
    }
  }
  return table;
}

}  // namespace opscope
