#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>
#include <QVariant>

#include "widgets/panels/panels.hpp"
#include "widgets/state/workspace.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

/// Keeps a message's lines, as far as they leave room for the graph.
QString abridged(const QString& message) {
  constexpr int kLongest = 420;
  constexpr int kMostLines = 4;
  const QString whole = message.trimmed();
  const QString shown = whole.section('\n', 0, kMostLines - 1).left(kLongest);
  return shown == whole ? whole : shown + "… The log has the rest.";
}

QWidget* makeLine(Workspace& workspace, const Notice& notice) {
  QWidget* line = styledBox("notice");
  line->setProperty("topic", notice.topic);
  line->setProperty("problem", notice.isProblem);
  auto* row = new QHBoxLayout(line);
  row->setContentsMargins(12, 5, 6, 5);
  QLabel* glyph = plainLabel(notice.isProblem ? "✗" : "i", "title");
  glyph->setObjectName("glyph");
  row->addWidget(glyph);
  QLabel* text = plainLabel(abridged(notice.text));
  text->setObjectName("noticeText");
  text->setWordWrap(true);
  text->setMinimumWidth(100);
  text->setTextInteractionFlags(Qt::TextSelectableByMouse);
  row->addWidget(text, 1);
  for (const Notice::Action& action : notice.actions) {
    auto* button = new QPushButton(action.label);
    QObject::connect(button, &QPushButton::clicked, line, action.run);
    row->addWidget(button);
  }
  auto* dismiss = new QToolButton;
  dismiss->setIcon(namedIcon("close"));
  dismiss->setAccessibleName("Dismiss");
  QObject::connect(dismiss, &QToolButton::clicked, line,
                   [&workspace, topic = notice.topic] { workspace.withdraw(topic); });
  row->addWidget(dismiss);
  return line;
}

}  // namespace

QWidget* makeNoticeBar(Workspace& workspace) {
  auto* bar = new QWidget;
  auto* column = new QVBoxLayout(bar);
  column->setContentsMargins({});
  column->setSpacing(0);
  const auto withdraw = [bar](const QString& topic) {
    for (QWidget* line : bar->findChildren<QWidget*>("notice")) {
      if (line->property("topic") != topic) continue;
      line->hide();
      line->deleteLater();  // its own button may be the caller
    }
  };
  QObject::connect(&workspace, &Workspace::noticeWithdrawn, bar, withdraw);
  QObject::connect(&workspace, &Workspace::noticePosted, bar, [&workspace, column, withdraw](const Notice& notice) {
    withdraw(notice.topic);
    QWidget* line = makeLine(workspace, notice);
    column->addWidget(line);
    line->show();  // at once, so that the graph does not jump where one notice replaces another
  });
  return bar;
}

}  // namespace opscope
