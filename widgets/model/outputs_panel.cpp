#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTableView>

#include "core/tensor/npy.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/model/model_controller.hpp"
#include "widgets/model/model_panels.hpp"
#include "widgets/model/saving.hpp"
#include "widgets/model/tensor_views.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

constexpr int kPreviewSide = 110;

class OutputsPanel : public QWidget {
 public:
  OutputsPanel(Workspace& workspace, ModelController& model) : workspace_(workspace), model_(model) {
    setObjectName("page");
    setAttribute(Qt::WA_StyledBackground);
    auto* summary = new QHBoxLayout;
    summary->addWidget(views_.figures(), 1, Qt::AlignTop);
    summary->addWidget(views_.picture());
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 4, 8, 6);
    column->addLayout(makeChooser());
    column->addLayout(summary);
    column->addWidget(views_.table(), 1);
    connect(&model, &ModelController::resultChanged, this, &OutputsPanel::listOutputs);
    connect(names_, &QComboBox::currentIndexChanged, this, &OutputsPanel::showOutput);
    showOutput();
  }

 private:
  QLayout* makeChooser() {
    names_->setObjectName("output");
    names_->setAccessibleName("Output");
    names_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    auto* row = new QHBoxLayout;
    row->addWidget(names_, 1);
    for (const bool all : {false, true}) {
      auto* button = new QPushButton(all ? "Save all…" : "Save…");
      button->setObjectName(all ? "saveAll" : "save");
      connect(button, &QPushButton::clicked, this, [this, all] { askToSave(all); });
      row->addWidget(button);
    }
    return row;
  }

  void listOutputs() {
    QStringList names;
    if (model_.result()) {
      for (const ModelOutput& output : model_.result()->outputs) names << displayText(output.name);
    }
    if (std::exchange(listed_, names) != names) {
      const QSignalBlocker quiet(names_);
      names_->clear();
      names_->addItems(names);
    }
    showOutput();
  }

  void showOutput() {
    setEnabled(names_->currentIndex() >= 0);
    const ModelOutput output =
        names_->currentIndex() < 0 ? ModelOutput{} : model_.result()->outputs[names_->currentIndex()];
    views_.show(output.tensor, output.summary);
    if (names_->currentIndex() < 0) views_.figures()->setText("Run the model to see its outputs.");
    if (!output.summary.topClasses.empty() && views_.picture()->isHidden()) showTopClasses(output);
  }

  void showTopClasses(const ModelOutput& output) {
    QStringList lines{"Top classes"};
    for (const int64_t index : output.summary.topClasses)
      lines << QString("#%1\t%2").arg(index).arg(elementText(output.tensor, index));
    views_.picture()->setText(lines.join('\n'));
    views_.picture()->show();
  }

  void askToSave(bool all) {
    const auto save = [this, run = model_.result(), only = all ? -1 : names_->currentIndex()](const QString& path) {
      saveInBackground(saving_, workspace_, path, [run, only](const std::string& file) { write(*run, only, file); });
    };
    all ? askWhereToSave(*this, "Save all outputs", "NumPy (*.npz)", "outputs.npz", save)
        : askWhereToSave(*this, "Save the output", "NumPy (*.npy)", "output.npy", save);
  }

  /// `only` is an output's index, or -1 for all.
  static void write(const ModelRun& run, int only, const std::string& path) {
    refuseToOverwrite(run.document->path, path);
    std::vector<NamedTensor> arrays;
    arrays.reserve(run.outputs.size());
    for (const ModelOutput& output : run.outputs) arrays.push_back({output.name, output.tensor});
    only < 0 ? writeNpz(path, arrays) : writeFileAtomically(path, encodeNpy(arrays[only].tensor));
  }

  Workspace& workspace_;
  ModelController& model_;
  QStringList listed_;
  QComboBox* names_ = new QComboBox;
  TensorViews views_{{}, kPreviewSide};
  BackgroundJob saving_;
};

}  // namespace

QWidget* makeOutputsPanel(Workspace& workspace, ModelController& model) { return new OutputsPanel(workspace, model); }

}  // namespace opscope
