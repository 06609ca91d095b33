#include <QBoxLayout>
#include <QClipboard>
#include <QEvent>
#include <QGuiApplication>
#include <QPlainTextEdit>
#include <QPushButton>

#include "core/workbench/explain/explain.hpp"
#include "widgets/repair/repair_controller.hpp"
#include "widgets/state/text.hpp"
#include "widgets/targets/remedy_offers.hpp"
#include "widgets/targets/target_controller.hpp"
#include "widgets/targets/target_views.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

class ExplainPanel : public QWidget {
 public:
  explicit ExplainPanel(const ShipParts& ship) : ship_(ship) {
    setObjectName("page");
    setAttribute(Qt::WA_StyledBackground);
    error_->setObjectName("error");
    error_->setAccessibleName("The error to explain");
    error_->setPlaceholderText("Paste an error here");
    error_->setTabChangesFocus(true);
    error_->setFixedHeight(3 * fontMetrics().lineSpacing() + 18);
    QPushButton* paste = makeButton({"Paste", "Explain what is on the clipboard",
                                     [this] { error_->setPlainText(QGuiApplication::clipboard()->text()); }});
    auto* row = new QHBoxLayout;
    row->setContentsMargins(10, 6, 10, 0);
    row->setSpacing(8);
    row->addWidget(error_, 1);
    row->addWidget(paste, 0, Qt::AlignTop);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(row);
    column->addWidget(cards_, 1);

    connect(error_, &QPlainTextEdit::textChanged, this, [this] { explain(true); });
    connect(&ship.targets, &TargetController::subjectChanged, this, &ExplainPanel::followSubject);
    connect(&ship.targets, &TargetController::explanationWanted, this, [this](const QString& text) {
      text.isEmpty() ? error_->selectAll() : error_->setPlainText(text);
      error_->setFocus();
    });
    connect(&ship.repairs, &RepairController::changed, this, &ExplainPanel::describe);
    explain(false);
  }

 protected:
  void changeEvent(QEvent* event) override {
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && layout()) explain(false);
  }

 private:
  /// A pasted error is about the user's own model, and not about the pipeline that happens to be on show.
  std::shared_ptr<const CheckSubject> subject() const {
    return ship_.workspace.showsFile() ? ship_.targets.subject() : nullptr;
  }

  void followSubject() {
    if (subject() == explained_) return;
    explanations_.clear();
    cards_->clear();
    explain(!visibleRegion().isEmpty() && ship_.workspace.selection() == kNoNode);
  }

  void explain(bool selects) {
    explained_ = subject();
    const std::string text = error_->toPlainText().trimmed().toStdString();
    if (text.empty()) {
      job_.cancel();
      say("Explain an error",
          "Paste what TensorFlow.js, TensorFlow, TFLite or ONNX Runtime printed, with its stack and log prefixes. "
          "With the model open, the nodes that it is about are selected.");
      return;
    }
    job_.start(
        [this, text, selects, subject = explained_](const std::stop_token&) {
          return [this, selects, explanations = explainError(text, subject.get())] { take(explanations, selects); };
        },
        [this](const QString& message) { say("This cannot be explained", message); });
  }

  AdviceCard& say(const QString& title, const QString& text) {
    explanations_.clear();
    cards_->clear();
    AdviceCard& card = cards_->add(title, theme().text);
    card.paragraph(text);
    return card;
  }

  void take(const std::vector<Explanation>& explanations, bool selects) {
    if (explanations.empty()) {
      addRemedies(
          say("No known error in this text", "Paste the whole message, from its first line."), ship_,
          {Remedy::of(Remedy::Kind::Check, "Hold the model against its runtime, which finds faults without an error.")},
          {});
      return;
    }
    explanations_ = explanations;
    cards_->ensureVisible(0, 0);
    describe();
    const auto placed = std::ranges::find_if(explanations, [](const Explanation& one) { return !one.nodes.empty(); });
    if (selects && placed != explanations.end()) ship_.workspace.select(placed->nodes.front());
  }

  void describe() {
    if (explanations_.empty()) return;
    cards_->clear();
    for (const Explanation& explanation : explanations_) {
      AdviceCard& card = cards_->add(displayText(explanation.title), theme().text, displayText(explanation.target));
      card.paragraph(displayText(explanation.cause));
      if (explained_) card.nodes(ship_.workspace, explanation.nodes, explained_->nodeNames);
      addRemedies(card, ship_, explanation.remedies, {explanation.target, explanation.nodes});
    }
  }

  ShipParts ship_;
  QPlainTextEdit* error_ = new QPlainTextEdit;
  CardList* cards_ = new CardList("explanation", "Cause and remedies");
  std::shared_ptr<const CheckSubject> explained_;
  std::vector<Explanation> explanations_;
  BackgroundJob job_;
};

}  // namespace

QWidget* makeExplainPanel(const ShipParts& ship) { return new ExplainPanel(ship); }

}  // namespace opscope
