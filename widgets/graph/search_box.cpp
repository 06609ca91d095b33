#include "widgets/graph/search_box.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QTimer>

#include "widgets/explore/node_search.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

QString helpText() {
  constexpr std::array<std::pair<const char*, const char*>, 11> kExamples{{
      {"conv", "in the name or the op"},
      {"op:add,mul", "either op; also name:"},
      {"/block_\\d+$/", "a regular expression"},
      {"shape:56x56", "or all of it: [1x*x*x3]"},
      {"dtype:int32", "the type of an output"},
      {"verdict:fails", "suspect, unknown, cpu, runs"},
      {"fails:wasm", "on one target or backend"},
      {"backend:simd", "the backend that runs it"},
      {"is:output", "input, constant, fused, fallback"},
      {"conv -depthwise", "one, and not the other"},
      {"Enter, Shift+Enter", "next and previous match"},
  }};
  QString rows;
  for (const auto& [example, meaning] : kExamples) {
    rows += QString("<tr><td style='font-weight:600'>%1</td><td style='color:%2; padding-left:14px'>%3</td></tr>")
                .arg(example, theme().muted.name(), meaning);
  }
  return "<table cellspacing='3'>" + rows + "</table>";
}

}  // namespace

SearchBox::SearchBox(Workspace& workspace)
    : workspace_(workspace), count_(plainLabel({}, "muted")), document_(workspace.document()) {
  constexpr int kLongestQuery = 1000;
  setObjectName("search");
  setAccessibleName("Search");
  setPlaceholderText("Find nodes");
  setMaxLength(kLongestQuery);
  QAction* help = addAction(namedIcon("search"), LeadingPosition);
  help->setText("How to search");
  connect(help, &QAction::triggered, this, [this] {
    wantsHelp_ = !wantsHelp_;
    setFocus();
    showHint();
  });
  setMinimumWidth(150);
  setMaximumWidth(300);
  count_->setObjectName("searchCount");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 8, 0);
  row->addWidget(count_, 0, Qt::AlignRight);
  connect(this, &QLineEdit::textChanged, this, [this] {
    wantsFirst_ = true;
    wantsHelp_ = false;
    search();
  });
  connect(&workspace, &Workspace::documentChanged, this, &SearchBox::followDocument);
  connect(&workspace, &Workspace::columnsChanged, this, &SearchBox::search);
  connect(&workspace, &Workspace::timesChanged, this, &SearchBox::followTimes);
  connect(&workspace, &Workspace::selectionChanged, this, [this] {
    if (const int place = placeOfSelection(); place >= 0) current_ = place;
    showCount();
  });
}

void SearchBox::followDocument() {
  if (!hasSameNodes(std::exchange(document_, workspace_.document()).get(), workspace_.document().get())) {
    wantsFirst_ = false;
    finish({}, {});
  }
  search();
}

/// A query can ask about the plan, but not about its times, which change all the while.
void SearchBox::followTimes() {
  const StepTimes::Steps steps = workspace_.times() ? workspace_.times()->steps : nullptr;
  if (std::exchange(steps_, steps) != steps) search();
}

void SearchBox::search() {
  constexpr int kSlowAfterMs = 300;
  job_.cancel();
  if (text().trimmed().isEmpty() || !workspace_.document()) return finish({}, {});
  isSearching_ = true;
  job_.start(
      [this, snapshot = Snapshot(workspace_), query = text()](const std::stop_token& stop) {
        return [this, found = findNodes(snapshot, query, stop)] { finish(found, {}); };
      },
      [this](const QString& message) { finish({}, message); });
  QTimer::singleShot(kSlowAfterMs, this, &SearchBox::showCount);
  showHint();
}

void SearchBox::finish(const std::vector<NodeId>& matches, const QString& problem) {
  const bool areOthers = matches != matches_;
  matches_ = matches;
  problem_ = problem;
  isSearching_ = false;
  if (areOthers) emit matchesChanged();
  if (std::exchange(wantsFirst_, false) && !matches_.empty()) {
    isPreviewing_ = true;
    workspace_.select(matches_.front());
    isPreviewing_ = false;
  }
  current_ = placeOfSelection();
  setAccessibleDescription(problem_);
  setToolTip(plainTooltip(problem_));
  showCount();
  showHint();
}

int SearchBox::placeOfSelection() const {
  const auto found = std::ranges::find(matches_, workspace_.selection());
  return found == matches_.end() ? -1 : static_cast<int>(found - matches_.begin());
}

void SearchBox::advance(int by) {
  const auto count = static_cast<int>(matches_.size());
  // Enter straight after typing asks for the first match, which is on its way.
  if (count == 0 || wantsFirst_) return;
  current_ = (std::max(current_ + by, -1) + count) % count;
  workspace_.select(matches_[current_]);
  showCount();
}

void SearchBox::showCount() {
  const QString place = current_ < 0 ? QString() : QString("%1/").arg(current_ + 1);
  count_->setText(text().trimmed().isEmpty() ? QString()
                  : isSearching_             ? "…"
                  : !problem_.isEmpty()      ? "error"
                  : matches_.empty()         ? "none"
                                             : place + QString::number(matches_.size()));
  setTextMargins(0, 0, count_->sizeHint().width(), 0);
}

void SearchBox::showHint() {
  constexpr int kProblemWidth = 360;
  const bool isProblem = !problem_.isEmpty() && !wantsHelp_;
  const bool isWanted = hasFocus() && (isProblem || wantsHelp_ || text().isEmpty());
  if (!isWanted) {
    if (hint_) hint_->hide();
    return;
  }
  if (!hint_) {
    hint_ = new QLabel(window());
    hint_->setObjectName("searchHint");
  }
  hint_->setTextFormat(isProblem ? Qt::PlainText : Qt::RichText);
  hint_->setWordWrap(isProblem);
  hint_->setText(isProblem ? "✗ " + problem_ : helpText());
  hint_->show();
  hint_->resize(isProblem ? QSize(kProblemWidth, hint_->heightForWidth(kProblemWidth)) : hint_->sizeHint());
  hint_->move(mapTo(window(), QPoint(width() - hint_->width(), height() + 4)));
  hint_->raise();
}

void SearchBox::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_Return:
    case Qt::Key_Enter: return advance(event->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
    case Qt::Key_Down: return advance(1);
    case Qt::Key_Up: return advance(-1);
    case Qt::Key_Escape: return text().isEmpty() ? emit dismissed() : clear();
    default: QLineEdit::keyPressEvent(event);
  }
}

void SearchBox::focusInEvent(QFocusEvent* event) {
  QLineEdit::focusInEvent(event);
  showHint();
}

void SearchBox::focusOutEvent(QFocusEvent* event) {
  QLineEdit::focusOutEvent(event);
  wantsHelp_ = false;
  showHint();
}

void SearchBox::moveEvent(QMoveEvent* /*event*/) { showHint(); }

}  // namespace opscope
