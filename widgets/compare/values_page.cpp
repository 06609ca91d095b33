#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QScrollBar>
#include <QSplitter>
#include <QTableView>

#include "widgets/compare/compare_controller.hpp"
#include "widgets/compare/node_rows.hpp"
#include "widgets/compare/result_pages.hpp"
#include "widgets/model/tensor_views.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

class ValuesPage : public QWidget {
 public:
  ValuesPage(Workspace& workspace, CompareController& controller)
      : workspace_(workspace), controller_(controller), rows_(new NodeRows(workspace, "compare")) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(summary_);
    rows_->setHeaderLabels({"Tensor", "Op", "Error"});
    rows_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    rows_->setColumnWidth(1, 96);
    rows_->setColumnWidth(2, 90);
    result_->addWidget(rows_);
    result_->addWidget(makeTensors());
    result_->setSizes({400, 960});
    result_->setHandleWidth(1);
    column->addWidget(result_, 1);
    connect(rows_, &QTreeWidget::currentItemChanged, this, &ValuesPage::showTensors);
    connect(&controller, &CompareController::comparedChanged, this, &ValuesPage::showResult);
    showResult();
  }

 private:
  static constexpr int kPreviewSide = 48;

  const std::string& opOf(const TensorComparison& tensor) const {
    return workspace_.document()->graph->node(tensor.tensor.node).op;
  }

  QWidget* makeTensors() {
    auto* box = new QWidget;
    auto* grid = new QGridLayout(box);
    grid->setContentsMargins(8, 0, 0, 0);
    grid->setVerticalSpacing(2);
    for (int i = 0; i < 3; ++i) {
      const TensorViews& views = views_[i];
      titles_[i]->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Minimum);
      // A number that is cut short reads as another, so it is the picture that gives way.
      views.picture()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
      views.figures()->setAlignment(Qt::AlignTop);
      grid->addWidget(titles_[i], 0, i);
      auto* facts = new QHBoxLayout;
      facts->addWidget(views.figures());
      facts->addWidget(views.picture(), 1);
      grid->addLayout(facts, 1, i);
      grid->addWidget(views.table(), 2, i);
      grid->setColumnStretch(i, 1);
      views.table()->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance("-0.00000e-00") + 20);
      // In a ring, so that the three tables always show the same elements.
      for (const auto bar : {&QTableView::verticalScrollBar, &QTableView::horizontalScrollBar})
        connect((views.table()->*bar)(), &QScrollBar::valueChanged, (views_[(i + 1) % 3].table()->*bar)(),
                &QScrollBar::setValue);
    }
    grid->setRowStretch(2, 1);
    return box;
  }

  QString verdict(const Comparison& comparison) const {
    const auto named = [&](size_t index) {
      const TensorComparison& tensor = comparison.tensors[index];
      return QString("%1 '%2'").arg(displayText(opOf(tensor)), displayText(tensor.name));
    };
    const QString agreement =
        comparison.tensors.size() == 1
            ? "✓ The results agree, apart from rounding."
            : QString("✓ All %1 tensors agree, apart from rounding.").arg(comparison.tensors.size());
    QStringList sentences{comparison.firstWrong
                              ? "✗ The first node that goes wrong is " + named(*comparison.firstWrong) + '.'
                              : agreement};
    sentences << (comparison.firstNan ? "The first NaN is in " + named(*comparison.firstNan) + '.'
                                      : "There is no NaN.");
    for (const std::string& note : comparison.notes) sentences << QString::fromStdString(note);
    return sentences.join(' ');
  }

  void showResult() {
    rows_->setCurrentItem(nullptr);
    rows_->clear();
    showTensors();
    const bool hasResult = controller_.compared() != nullptr;
    result_->setVisible(hasResult);
    summary_->setAlignment(hasResult ? Qt::AlignLeft : Qt::AlignCenter);
    if (!hasResult)
      return summary_->setText("Compare runs both sides on one input, and finds the first node whose values differ.");
    const Comparison& comparison = controller_.compared()->comparison;
    summary_->setText(verdict(comparison));
    for (const TensorComparison& tensor : comparison.tensors) {
      QTreeWidgetItem* row = rows_->addRow(tensor.tensor.node, tensor.name, opOf(tensor));
      row->setText(2, (isWrong(tensor.difference) ? "✗ Δ " : "Δ ") + differenceText(tensor.difference));
      if (isWrong(tensor.difference)) row->setForeground(2, theme().bad);
    }
    const size_t shown = comparison.firstWrong.value_or(comparison.firstNan.value_or(comparison.tensors.size() - 1));
    rows_->setCurrentItem(rows_->topLevelItem(static_cast<int>(shown)));
  }

  void showTensors() {
    summarising_.cancel();
    const auto compared = controller_.compared();
    const int index = rows_->indexOfTopLevelItem(rows_->currentItem());
    if (!compared || index < 0) return present({}, {});
    const auto work = [this, compared, index](const std::stop_token&) {
      const TensorComparison& pair = compared->comparison.tensors[index];
      std::array<ModelOutput, 3> shown{
          {{.tensor = pair.first}, {.tensor = pair.second}, {.tensor = differenceTensor(pair.first, pair.second)}}};
      for (ModelOutput& output : shown) output.summary = summarise(output.tensor);
      return [this, shown, compared] { present(shown, {compared->first, compared->second, "Difference"}); };
    };
    summarising_.start(work, [this](const QString& message) { summary_->setText(message); });
  }

  void present(const std::array<ModelOutput, 3>& shown, const QStringList& titles) {
    for (int i = 0; i < 3; ++i) {
      titles_[i]->setText(titles.value(i));
      views_[i].show(shown[i].tensor, shown[i].summary);
    }
  }

  Workspace& workspace_;
  CompareController& controller_;
  NodeRows* rows_;
  QLabel* summary_ = makeSummary("compare");
  QSplitter* result_ = new QSplitter;
  std::array<QLabel*, 3> titles_{plainLabel({}, "title"), plainLabel({}, "title"), plainLabel({}, "title")};
  std::array<TensorViews, 3> views_{
      {{"first ", kPreviewSide}, {"second ", kPreviewSide}, {"difference ", kPreviewSide}}};
  BackgroundJob summarising_;
};

}  // namespace

QWidget* makeValuesPage(Workspace& workspace, CompareController& controller) {
  return new ValuesPage(workspace, controller);
}

}  // namespace opscope
