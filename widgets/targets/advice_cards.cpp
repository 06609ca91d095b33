#include "widgets/targets/advice_cards.hpp"

#include <QBoxLayout>
#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr int kLeadWidth = 150;

QString inColor(const QString& text, const QColor& color) {
  return QString("<span style='color:%1'>%2</span>").arg(color.name(), text.toHtmlEscaped());
}

QLabel* wrapped(QLabel* label) {
  label->setWordWrap(true);
  label->setMinimumWidth(40);  // or one long name would widen every card
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

/// `html` has its text escaped.
QLabel* richLabel(const QString& html, const QString& label = {}) {
  auto* result = new QLabel;
  result->setTextFormat(Qt::RichText);
  result->setText(label.isEmpty() ? html : inColor(label + ": ", theme().muted) + html);
  return wrapped(result);
}

QString withoutMnemonic(QString label) { return label.replace('&', "&&"); }

}  // namespace

QPushButton* makeButton(const ButtonPlan& offer) {
  constexpr int kWidestLabel = 220;
  auto* button = new QPushButton;
  button->setText(withoutMnemonic(button->fontMetrics().elidedText(offer.label, Qt::ElideMiddle, kWidestLabel)));
  button->setToolTip(plainTooltip(offer.hint));
  button->setEnabled(offer.isPossible());
  if (offer.run) QObject::connect(button, &QPushButton::clicked, button, offer.run);
  if (offer.choices.empty()) return button;
  auto* menu = new QMenu(button);
  menu->setToolTipsVisible(true);
  for (const ButtonPlan& choice : offer.choices) {
    QAction* action = menu->addAction(withoutMnemonic(choice.label));
    action->setToolTip(plainTooltip(choice.hint));
    action->setEnabled(choice.isPossible());
    if (choice.run) QObject::connect(action, &QAction::triggered, button, choice.run, Qt::QueuedConnection);
  }
  button->setMenu(menu);
  button->setProperty("choices", true);
  return button;
}

void discard(QWidget* widget) {
  widget->hide();
  widget->deleteLater();
}

AdviceCard::AdviceCard(const QString& title, const QColor& tone, const QString& aside)
    : column_(new QVBoxLayout(this)) {
  setObjectName("advice");
  column_->setContentsMargins(14, 10, 14, 12);
  column_->setSpacing(6);
  QLabel* heading = richLabel(inColor(title, tone));
  heading->setProperty("role", "title");
  auto* row = new QHBoxLayout;
  row->addWidget(heading, 1);
  row->addWidget(plainLabel(aside, "muted"), 0, Qt::AlignTop);
  column_->addLayout(row);
}

void AdviceCard::paragraph(const QString& text, const QString& label) {
  if (!text.isEmpty()) column_->addWidget(richLabel(text.toHtmlEscaped(), label));
}

void AdviceCard::remark(const QString& text) {
  if (!text.isEmpty()) column_->addWidget(wrapped(plainLabel(text, "muted")));
}

void AdviceCard::nodes(Workspace& workspace, const std::vector<NodeId>& nodes, const std::vector<std::string>& names,
                       const QString& label) {
  if (nodes.empty()) return;
  constexpr size_t kMostNames = 2;
  const auto link = [](const QString& to, const QString& text) {
    return QString("<a href='%1' style='text-decoration:none'>%2</a>").arg(to, inColor(text, theme().accent));
  };
  QStringList links;
  for (size_t i = 0; i < std::min(nodes.size(), kMostNames); ++i)
    links << link(QString::number(nodes[i]), displayText(names.at(nodes[i])));
  if (nodes.size() > kMostNames) links << link("next", QString("next of %L1 ›").arg(nodes.size()));
  QLabel* line = richLabel(links.join(", "), label.isEmpty() ? "At" : label);
  line->setObjectName("nodes");
  line->setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
  connect(line, &QLabel::linkActivated, &workspace, [&workspace, nodes](const QString& to) {
    to == "next" ? selectNext(workspace, nodes) : workspace.select(to.toInt());
  });
  column_->addWidget(line);
}

void AdviceCard::addRow(QWidget* lead, QWidget* rest) {
  lead->setMinimumWidth(std::max(kLeadWidth, lead->sizeHint().width()));
  auto* row = new QHBoxLayout;
  row->setSpacing(12);
  row->addWidget(lead);
  row->addWidget(rest, 1);
  column_->addLayout(row);
}

void AdviceCard::offer(const ButtonPlan& offer, const QString& text) {
  QPushButton* button = makeButton(offer);
  button->setProperty("main", offer.run && !std::exchange(hasMainButton_, true));
  const QString whyNot = offer.isPossible() ? QString() : ' ' + inColor(offer.hint, theme().muted);
  addRow(button, richLabel(text.toHtmlEscaped() + whyNot));
}

void AdviceCard::advice(const QString& text) {
  const QStringList parts = text.split('`');
  QLabel* lead = plainLabel(std::exchange(hasAdvice_, true) ? "•" : "In your project  •", "muted");
  lead->setAlignment(Qt::AlignRight | Qt::AlignTop);
  addRow(lead, wrapped(plainLabel(parts.join(QString()))));
  for (qsizetype i = 1; i + 1 < parts.size(); i += 2) code(parts[i]);
}

void AdviceCard::code(const QString& lines) {
  QPushButton* copy =
      makeButton({"Copy", "Copy it to the clipboard", [lines] { QGuiApplication::clipboard()->setText(lines); }});
  connect(copy, &QPushButton::clicked, copy, [copy] { copy->setText("Copied"); });
  QLabel* label = wrapped(plainLabel(lines));
  label->setObjectName("code");
  QFont font = label->font();
  font.setFamily(QFontDatabase::systemFont(QFontDatabase::FixedFont).family());
  label->setFont(font);
  addRow(copy, label);
}

CardList::CardList(const char* name, const QString& accessibleName) {
  setObjectName(name);
  setAccessibleName(accessibleName);
  setFrameShape(NoFrame);
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  QWidget* page = styledBox("page");
  column_ = new QVBoxLayout(page);
  column_->setContentsMargins(10, 8, 10, 10);
  column_->setSpacing(8);
  column_->addStretch(1);
  setWidget(page);
}

AdviceCard& CardList::add(const QString& title, const QColor& tone, const QString& aside) {
  AdviceCard* card = cards_.emplace_back(new AdviceCard(title, tone, aside));
  column_->insertWidget(column_->count() - 1, card);
  return *card;
}

void CardList::putAbove(QLayout* layout) { column_->insertLayout(0, layout); }

void CardList::clear() { std::ranges::for_each(std::exchange(cards_, {}), discard); }

void selectNext(Workspace& workspace, const std::vector<NodeId>& nodes) {
  if (nodes.empty()) return;
  const auto now = std::ranges::find(nodes, workspace.selection());
  workspace.select(nodes.end() - now > 1 ? now[1] : nodes.front());
}

}  // namespace opscope
