#include "widgets/graph/search_box.hpp"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>

#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

/// The ops that run come first, since weights often carry their reader's name.
std::vector<NodeId> findNodes(const Document& document, const QString& words) {
  const auto holds = [&](const std::string& text) {
    return QString::fromStdString(text).contains(words, Qt::CaseInsensitive);
  };
  std::vector<NodeId> matches;
  for (NodeId id = 0; id < std::ssize(document.nodes); ++id) {
    const Node& node = document.graph->node(id);
    if (holds(node.op) || holds(node.name)) matches.push_back(id);
  }
  std::ranges::stable_partition(matches, [&](NodeId id) { return !isKnownAtLoad(document, id); });
  return matches;
}

}  // namespace

SearchBox::SearchBox(Workspace& workspace) : workspace_(workspace), count_(plainLabel({}, "muted")) {
  setObjectName("search");
  setAccessibleName("Search");
  setPlaceholderText("Find a name or op");
  addAction(namedIcon("search"), LeadingPosition);
  setMinimumWidth(150);
  setMaximumWidth(240);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 8, 0);
  row->addWidget(count_, 0, Qt::AlignRight);
  connect(this, &QLineEdit::textChanged, this, [this] { search(true); });
  connect(&workspace, &Workspace::documentChanged, this, [this] { search(false); });
}

void SearchBox::search(bool selectsFirst) {
  job_.cancel();
  matches_.clear();
  current_ = -1;
  if (text().trimmed().isEmpty() || !workspace_.document()) return showCount();
  job_.start(
      [this, selectsFirst, document = workspace_.document(), words = text().trimmed()](std::stop_token) {
        return [this, selectsFirst, found = findNodes(*document, words)] {
          matches_ = found;
          selectsFirst ? advance(1) : showCount();
        };
      },
      [this](const QString& message) {
        workspace_.post({"search", "The search failed: " + message, true});
      });
}

void SearchBox::advance(int by) {
  if (const auto count = static_cast<int>(matches_.size()); count > 0) {
    current_ = (std::max(current_ + by, -1) + count) % count;
    workspace_.select(matches_[current_]);
  }
  showCount();
}

void SearchBox::showCount() {
  const QString count = matches_.empty() ? "none" : QString("%1/%2").arg(current_ + 1).arg(matches_.size());
  count_->setText(text().isEmpty() ? QString() : count);
  setTextMargins(0, 0, count_->sizeHint().width(), 0);
}

void SearchBox::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_Return:
    case Qt::Key_Enter: return advance(event->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
    case Qt::Key_Down: return advance(1);
    case Qt::Key_Up: return advance(-1);
    case Qt::Key_Escape: return clear();
    default: QLineEdit::keyPressEvent(event);
  }
}

}  // namespace opscope
