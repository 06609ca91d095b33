#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableView>

#include "core/tensor/npy.hpp"
#include "widgets/model/model_controller.hpp"
#include "widgets/model/model_panels.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "save";
constexpr int kPreviewSide = 150;

QString numberText(double value) { return QString::number(value, 'g', 6); }

QString elementText(const Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DType::String) return displayText(tensor.strings()[index]);
  if (isInteger(tensor.dtype())) return QString::number(tensor.integerAt(index));
  return numberText(tensor.numberAt(index));
}

/// A column for each index of the last axis, and a row for each of the others. Cells are read only when they show.
class ValuesModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void show(const Tensor& tensor) {
    const bool isSameGrid = tensor.shape() == tensor_.shape() && tensor.dtype() == tensor_.dtype();
    if (!isSameGrid) beginResetModel();
    tensor_ = tensor;
    const int64_t size = hasNumbers(tensor) || tensor.dtype() == DType::String ? tensor.size() : 0;
    isColumn_ = size == 0 || tensor.rank() == 0 || tensor.shape().back() == size;
    columns_ = isColumn_ ? 1 : tensor.shape().back();
    rows_ = size / columns_;
    if (!isSameGrid) return endResetModel();
    if (rows_ > 0) emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
  }

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : shown(rows_); }
  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() || rows_ == 0 ? 0 : shown(columns_);
  }
  bool isCut() const { return std::max(rows_, columns_) > kMostSections; }

  QVariant data(const QModelIndex& index, int role) const override {
    if (role == Qt::TextAlignmentRole) return int{Qt::AlignRight | Qt::AlignVCenter};
    if (role != Qt::DisplayRole || !index.isValid()) return {};
    return elementText(tensor_, index.row() * columns_ + index.column());
  }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (role != Qt::DisplayRole || rows_ == 0) return {};
    if (orientation == Qt::Horizontal) return isColumn_ ? "Value" : QString::number(section);
    if (isColumn_) return QString::number(section);
    QStringList indices;
    int64_t rest = section;
    for (size_t axis = tensor_.rank() - 1; axis-- > 0; rest /= tensor_.dim(axis))
      indices.prepend(QString::number(rest % tensor_.dim(axis)));
    return indices.join(", ");
  }

 private:
  static constexpr int64_t kMostSections = 2'000'000;  // a header takes memory for each
  static int shown(int64_t count) { return static_cast<int>(std::min(count, kMostSections)); }

  Tensor tensor_;
  bool isColumn_ = true;
  int64_t rows_ = 0;
  int64_t columns_ = 1;
};

QString figuresOf(const ModelOutput& output) {
  const TensorSummary& summary = output.summary;
  QStringList lines{displayText(dtypeName(output.tensor.dtype())) + ' ' +
                    displayText(shapeText(output.tensor.shape())).replace('x', u'×')};
  if (summary.finite > 0) {
    lines << "Range " + numberText(summary.min) + " to " + numberText(summary.max);
    lines << "Mean " + numberText(summary.mean);
  }
  if (isFloating(output.tensor.dtype()))
    lines << QString("%L1 NaN, %L2 infinite").arg(summary.nans).arg(summary.infinities);
  return lines.join('\n');
}

class OutputsPanel : public QWidget {
 public:
  OutputsPanel(Workspace& workspace, ModelController& model) : workspace_(workspace), model_(model) {
    setObjectName("page");
    setAttribute(Qt::WA_StyledBackground);
    auto* table = new QTableView;
    table->setObjectName("values");
    table->setAccessibleName("Values");
    table->setModel(values_);
    table->setWordWrap(false);
    table->setCornerButtonEnabled(false);
    table->verticalHeader()->setDefaultSectionSize(22);
    preview_->setObjectName("preview");
    preview_->setAlignment(Qt::AlignTop);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 0, 0, 6);
    row->setSpacing(14);
    row->addWidget(makeSide());
    row->addWidget(preview_);
    row->addWidget(table, 1);
    connect(&model, &ModelController::resultChanged, this, &OutputsPanel::listOutputs);
    connect(names_, &QComboBox::currentIndexChanged, this, &OutputsPanel::showOutput);
    showOutput();
  }

 private:
  QWidget* makeSide() {
    names_->setObjectName("output");
    names_->setAccessibleName("Output");
    figures_->setObjectName("figures");
    figures_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* buttons = new QHBoxLayout;
    for (const bool all : {false, true}) {
      auto* button = new QPushButton(all ? "Save all…" : "Save…");
      button->setObjectName(all ? "saveAll" : "save");
      connect(button, &QPushButton::clicked, this, [this, all] { askWhereToSave(all); });
      buttons->addWidget(button);
    }
    auto* side = new QWidget;
    side->setFixedWidth(230);
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins({});
    column->addWidget(names_);
    column->addWidget(figures_);
    column->addStretch();
    column->addLayout(buttons);
    return side;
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
    values_->show(output.tensor);
    const QString cut = values_->isCut() ? "\nThe table shows its start." : "";
    figures_->setText(names_->currentIndex() < 0 ? "Run the model to see its outputs." : figuresOf(output) + cut);
    showPreview(output);
  }

  void showPreview(const ModelOutput& output) {
    const Tensor pixels = pictureOf(output.tensor, output.summary);
    preview_->setVisible(pixels || !output.summary.topClasses.empty());
    if (pixels) {
      const auto width = static_cast<int>(pixels.dim(1));
      const QImage image(pixels.data<uint8_t>(), width, static_cast<int>(pixels.dim(0)), qsizetype{3} * width,
                         QImage::Format_RGB888);
      return preview_->setPixmap(
          QPixmap::fromImage(image.scaled(kPreviewSide * 3 / 2, kPreviewSide, Qt::KeepAspectRatio)));
    }
    QStringList lines{"Top classes"};
    for (const int64_t index : output.summary.topClasses)
      lines << QString("#%1\t%2").arg(index).arg(elementText(output.tensor, index));
    preview_->setText(lines.join('\n'));
  }

  void askWhereToSave(bool all) {
    const QString suffix = all ? "npz" : "npy";
    auto* dialog =
        new QFileDialog(window(), all ? "Save all outputs" : "Save the output", {}, "NumPy (*." + suffix + ")");
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suffix);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, run = model_.result(), only = all ? -1 : names_->currentIndex()](const QString& file) {
              save(run, only, file);
            });
    dialog->open();
  }

  /// `only` is an output's index, or -1 for all.
  void save(const std::shared_ptr<const ModelRun>& run, int only, const QString& file) {
    saving_.start(
        [this, run, only, file](const std::stop_token&) {
          const std::string path = file.toStdString();
          refuseToOverwrite(run->document->path, path);
          std::vector<NamedTensor> arrays;
          arrays.reserve(run->outputs.size());
          for (const ModelOutput& output : run->outputs) arrays.push_back({output.name, output.tensor});
          only < 0 ? writeNpz(path, arrays) : writeFileAtomically(path, encodeNpy(arrays[only].tensor));
          return [this, file] { workspace_.post({kTopic, "Saved " + file}); };
        },
        [this](const QString& message) {
          workspace_.post({kTopic, "Nothing was saved: " + message, true});
        });
  }

  Workspace& workspace_;
  ModelController& model_;
  QStringList listed_;
  QComboBox* names_ = new QComboBox;
  QLabel* figures_ = plainLabel();
  QLabel* preview_ = plainLabel();
  ValuesModel* values_ = new ValuesModel(this);
  BackgroundJob saving_;
};

}  // namespace

QWidget* makeOutputsPanel(Workspace& workspace, ModelController& model) { return new OutputsPanel(workspace, model); }

}  // namespace opscope
