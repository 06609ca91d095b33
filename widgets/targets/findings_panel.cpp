#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QLabel>
#include <QPushButton>
#include <ranges>

#include "core/tensor/text.hpp"
#include "core/workbench/trying/tryout.hpp"
#include "widgets/menus/model_opener.hpp"
#include "widgets/repair/repair_controller.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/remedy_offers.hpp"
#include "widgets/targets/target_badges.hpp"
#include "widgets/targets/target_controller.hpp"
#include "widgets/targets/target_views.hpp"
#include "widgets/targets/tryout_controller.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

using Check = TargetController::Check;

/// "runs · seen"
QString verdictOn(const Check& check) {
  QString verdict = refusalIn(*check.report) ? "cannot load it" : verdictText(check.report->verdict);
  if (!check.tryout) return verdict;
  return verdict + std::array{" · seen", " · not compared", " · not tried", " · seen", " · seen"}.at(
                       static_cast<size_t>(check.tryout->worst().outcome));
}

/// "SparseToDense, Selu and 2 more"
QString causesIn(const Check& check) {
  const TargetReport& report = *check.report;
  if (refusalIn(report))
    return check.afterConversion ? "after conversion: " + verdictText(check.afterConversion->verdict) : QString();
  std::vector<std::string> titles;
  for (const Finding& finding : report.findings) {
    std::string title = titleOf(finding).toStdString();
    if (verdictOf(finding.kind) == report.verdict && std::ranges::count(titles, title) == 0)
      titles.push_back(std::move(title));
  }
  if (titles.empty()) return {};
  return displayText(abridged(titles, 2) + (report.verdict == Verdict::Runs ? " on the CPU" : ""));
}

QLabel* titleIn(const QString& text, const QColor& color) {
  QLabel* label = plainLabel(text, "title");
  label->setStyleSheet("color:" + color.name());
  return label;
}

/// A target with its release and its verdict. Pressing it shows its findings.
class TargetRow : public QPushButton {
 public:
  TargetRow(const ShipParts& ship, const Check& check) : row_(new QHBoxLayout(this)) {
    setObjectName("targetRow");
    setCheckable(true);
    setAutoExclusive(true);
    setAccessibleName(displayText(check.target.name) + ' ' + verdictOn(check));
    const Badge badge = badgeOf(check.report->verdict);
    row_->setContentsMargins(10, 4, 4, 4);
    row_->setSpacing(8);
    add(titleIn(badge.glyph(), badge.color(theme())), 14);
    add(plainLabel(displayText(check.target.family->name()), "title"), 132);
    add(makeReleaseBox(ship.targets, check.target), 84);
    row_->addWidget(titleIn(verdictOn(check), badge.color(theme())));
    QLabel* causes = plainLabel(causesIn(check), "muted");
    causes->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    row_->addWidget(causes, 1);
    if (check.report->verdict >= Verdict::Suspect)
      addButton("fixAll", fixAllOffer(ship, check.target, check.report->findings));
    addButton("tryIt", tryOffer(ship, check.target))->setMinimumWidth(116);
    setFixedHeight(row_->sizeHint().height());
  }

 private:
  static QWidget* makeReleaseBox(TargetController& targets, const NamedTarget& target) {
    if (target.family->releases().empty()) return new QWidget;
    QComboBox* box = releaseBox(*target.family, &target);
    box->setObjectName("release");
    connect(box, &QComboBox::textActivated, &targets, [&targets, target](const QString& release) {
      targets.use(target.family->name() + '@' + release.toStdString(), target.name);
      targets.rememberChoice();
    });
    return box;
  }

  void add(QWidget* widget, int width) {
    widget->setFixedWidth(width);
    row_->addWidget(widget);
  }

  QPushButton* addButton(const char* name, const ButtonPlan& offer) {
    QPushButton* button = makeButton(offer);
    button->setObjectName(name);
    row_->addWidget(button);
    return button;
  }

  QHBoxLayout* row_;
};

class FindingsPanel : public QWidget {
 public:
  explicit FindingsPanel(const ShipParts& ship) : ship_(ship), targets_(ship.targets) {
    setObjectName("page");
    setAttribute(Qt::WA_StyledBackground);
    question_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* header = new QHBoxLayout;
    header->setContentsMargins(14, 4, 10, 4);
    header->addWidget(question_, 1);
    header->addWidget(makeTargetsButton(targets_));
    rowColumn_->setSpacing(2);
    // Many targets scroll with the cards, so the panel never asks for their height.
    cards_->putAbove(rowColumn_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(header);
    column->addWidget(cards_, 1);

    connect(&targets_, &TargetController::checksChanged, this, &FindingsPanel::refill);
    connect(&targets_, &TargetController::outlooksChanged, this, &FindingsPanel::addOutlook);
    connect(&targets_, &TargetController::targetUsed, this, &FindingsPanel::choose);
    connect(&targets_, &TargetController::findingsWanted, this, &FindingsPanel::jump);
    connect(&targets_, &TargetController::subjectChanged, this, [this] {
      if (!targets_.subject()) chosen_.clear();
      if (!visibleRegion().isEmpty() && ship_.workspace.selection() == kNoNode) jump();
    });
    connect(&ship.repairs, &RepairController::changed, this, &FindingsPanel::refill);
    // Queued, since a change of the checks can end a tryout before the rows have followed it.
    connect(&ship.tryouts, &TryoutController::changed, this, &FindingsPanel::followTryout, Qt::QueuedConnection);
    refill();
  }

 protected:
  void changeEvent(QEvent* event) override {
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && layout()) refill();
  }

 private:
  static constexpr size_t kCardsAtOnce = 12;

  /// The one that the user chose, or else the worst of those that load the document. Null where there are no reports.
  const Check* current() const {
    const std::vector<Check>& checks = targets_.checks();
    if (checks.empty() || !checks.front().report) return nullptr;
    return &*std::ranges::max_element(checks, {}, [this](const Check& check) {
      return std::tuple(check.target.name == chosen_, !refusalIn(*check.report), check.report->verdict,
                        !check.report->findings.empty());
    });
  }

  void choose(const std::string& target) {
    chosen_ = target;
    mostCards_ = kCardsAtOnce;
    describe();
  }

  void followTryout() {
    if (ship_.tryouts.busyWith() == trying_) return describe();
    refill();
  }

  void refill() {
    const std::string triedBefore = std::exchange(trying_, ship_.tryouts.busyWith());
    if (!trying_.empty() && trying_ != triedBefore) chosen_ = trying_;
    const auto& subject = targets_.subject();
    question_->setText(subject ? "Will " + displayText(subject->title) + " run there?" : "Will it run there?");
    std::ranges::for_each(std::exchange(rows_, {}), discard);
    for (const Check& check : targets_.checks()) {
      if (!check.report) continue;
      TargetRow* row = rows_.emplace_back(new TargetRow(ship_, check));
      rowColumn_->addWidget(row);
      connect(row, &QPushButton::clicked, this, [this, name = check.target.name] {
        choose(name);
        jump();
      });
    }
    describe();
  }

  void describe() {
    cards_->clear();
    summary_ = nullptr;
    const Check* check = current();
    if (!check) return describeNothing();
    rows_.at(check - targets_.checks().data())->setChecked(true);
    if (ship_.tryouts.busyWith() == check->target.name)
      cards_->add("Trying it", theme().text).paragraph(ship_.tryouts.progress() + "…");
    describeFindings(*check);
    describeTarget(*check);
  }

  void describeNothing() {
    if (targets_.subject())
      return cards_->add("No target is chosen", theme().text)
          .paragraph(
              "Tick a runtime under Targets. Every missing kernel and known fault is then listed here, with its "
              "remedies.");
    AdviceCard& card = cards_->add("No verdict yet", theme().text);
    if (ship_.workspace.document()) return card.paragraph(targets_.status());
    card.offer({"Open a Model…", {}, [this] { ship_.opener.askWhat(); }}, targets_.status());
  }

  void describeFindings(const Check& check) {
    if (const Finding* refusal = refusalIn(*check.report)) {
      addFindingCard(*cards_, ship_, *refusal, check.target.name);
      if (!check.afterConversion) return;
      for (const Finding& finding : check.afterConversion->findings | std::views::take(mostCards_)) {
        if (finding.reason != refusal->reason)
          addFindingCard(*cards_, ship_, finding, check.target.name, "After conversion: ");
      }
      return;
    }
    const std::vector<Finding>& findings = check.report->findings;
    for (size_t i = 0; i < std::min(findings.size(), mostCards_); ++i)
      addFindingCard(*cards_, ship_, findings[i], check.target.name);
    if (findings.size() <= mostCards_) return;
    const auto showMore = [this] {
      mostCards_ *= 2;
      describe();
    };
    cards_->add(QString("%L1 more findings").arg(findings.size() - mostCards_), theme().text)
        .offer({"Show More", {}, showMore}, "Ops lists every op in one table.");
  }

  void describeTarget(const Check& check) {
    const TargetReport& report = *check.report;
    summary_ = &cards_->add("About " + displayText(report.target), theme().text,
                            check.tryout ? QString() : evidenceText(Evidence::Registry));
    if (check.tryout) {
      for (const Tryout::Run& run : check.tryout->runs) summary_->paragraph(QString::fromStdString(run.text), "Tried");
    } else if (report.findings.empty()) {
      summary_->paragraph("No kernel is missing, and no fault that we know of applies.");
    }
    for (const std::string& note : report.notes) {
      if (!check.tryout || std::ranges::count(check.tryout->runs, note, &Tryout::Run::text) == 0)
        summary_->remark(displayText(note));
    }
    if (!refusalIn(report)) summary_->remark(ship_.tryouts.whyNot(check.target));
    addOutlook();
  }

  void addOutlook() {
    const Check* check = current();
    if (!summary_ || !check || !check->outlook) return;
    const auto& [oldest, today] = *check->outlook;
    const QString release = oldest ? "All of it runs from release " + displayText(oldest->text()) + " on." : QString();
    if (check->report->verdict == Verdict::Runs) return summary_->paragraph(release);
    if (oldest && check->report->findings.size() == 1)
      summary_->paragraph(release);  // the finding's own card has the button
    else if (oldest)
      summary_->offer(releaseOffer(ship_, check->target, *oldest), release);
    if (today.empty()) return summary_->paragraph("No runtime that we know is certain to run this file as it is.");
    summary_->offer(runtimeOffer(ship_, today, check->target.name),
                    "All of it runs today on " + displayText(joined(today)) + '.');
  }

  void jump() {
    const Check* check = current();
    if (!check || check->report->findings.empty()) return;
    const std::vector<NodeId>& nodes = check->report->findings.front().nodes;
    if (!nodes.empty()) ship_.workspace.select(nodes.front());
  }

  ShipParts ship_;
  TargetController& targets_;
  QLabel* question_ = plainLabel({}, "heading");
  QBoxLayout* rowColumn_ = new QVBoxLayout;
  std::vector<TargetRow*> rows_;
  CardList* cards_ = new CardList("findings", "Findings");
  AdviceCard* summary_ = nullptr;  // the last card, which the outlook joins when it is known
  std::string chosen_;
  std::string trying_;
  size_t mostCards_ = kCardsAtOnce;
};

}  // namespace

QWidget* makeFindingsPanel(const ShipParts& ship) { return new FindingsPanel(ship); }

}  // namespace opscope
