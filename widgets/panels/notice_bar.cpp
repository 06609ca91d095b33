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
  return shown == whole ? whole : shown + "… Help > Log has the rest.";
}

QWidget* makeLine(Workspace& workspace, const Notice& notice) {
  QWidget* line = styledBox("notice");
  line->setProperty("topic", notice.topic);
  line->setProperty("news", notice.isNews);
  line->setProperty("problem", notice.isProblem);
  auto* row = new QHBoxLayout(line);
  row->setContentsMargins(12, 2, 6, 2);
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

class NoticeBar : public QWidget {
 public:
  explicit NoticeBar(Workspace& workspace) : workspace_(workspace), column_(new QVBoxLayout(this)) {
    column_->setContentsMargins({});
    column_->setSpacing(0);
    connect(&workspace, &Workspace::noticePosted, this, &NoticeBar::post);
    connect(&workspace, &Workspace::noticeWithdrawn, this, [this](const QString& topic) { drop("topic", topic); });
    connect(&workspace, &Workspace::documentChanged, this, [this] {
      const auto before = std::exchange(document_, workspace_.document());
      if (!hasSameNodes(before.get(), document_.get())) drop("news", true);
    });
  }

 private:
  void post(const Notice& notice) {
    drop("topic", notice.topic);
    if (notice.isNews) drop("news", true);
    QWidget* line = makeLine(workspace_, notice);
    column_->addWidget(line);
    line->show();  // at once, so that the graph does not jump where one notice replaces another
  }

  void drop(const char* property, const QVariant& value) {
    for (QWidget* line : findChildren<QWidget*>("notice")) {
      if (line->property(property) != value) continue;
      line->hide();
      line->deleteLater();  // its own button may be the caller
    }
  }

  Workspace& workspace_;
  QVBoxLayout* column_;
  std::shared_ptr<const Document> document_;
};

}  // namespace

QWidget* makeNoticeBar(Workspace& workspace) { return new NoticeBar(workspace); }

}  // namespace opscope
