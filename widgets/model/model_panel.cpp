#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>

#include "core/graph/fed_constant.hpp"
#include "core/graph/named_shape.hpp"
#include "core/runtime/timing_note.hpp"
#include "widgets/model/model_actions.hpp"
#include "widgets/model/model_controller.hpp"
#include "widgets/model/model_panels.hpp"
#include "widgets/model/photo_preview.hpp"
#include "widgets/state/text.hpp"
#include "widgets/tensors/figures_view.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

constexpr size_t kMostListed = 100;
enum Source : uint8_t { kPattern, kFill, kImage, kNpy, kLive };

template <typename Control>
Control* named(const char* name, const QString& spoken) {
  auto* control = new Control;
  control->setObjectName(name);
  control->setAccessibleName(spoken);
  return control;
}

/// A label that gives way where the panel is narrow.
QLabel* yieldingLabel(const QString& text, const char* role = "") {
  QLabel* label = plainLabel(text, role);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  label->setToolTip(plainTooltip(text));
  return label;
}

/// The choice of what one input is fed, and of its sizes where the file leaves them open.
class InputEditor : public QWidget {
 public:
  InputEditor(ModelController& model, size_t input) : model_(model), input_(input) {
    const bool hasDefault = isFedConstant(*model.graph(), model.graph()->inputs[input].tensor.node);
    source_->addItems({hasDefault ? "The file's value" : "Pattern", "Fill", "Image…", "NumPy file…", "Live source"});
    fill_->setText("0");
    fill_->setMaximumWidth(80);
    auto* row = new QHBoxLayout;
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 4);
    column->addLayout(row);
    column->addWidget(photo_);
    row->addWidget(source_);
    row->addWidget(fill_);
    row->addWidget(fileName_, 1);
    addShape(*row);
    take(kPattern);
    connect(source_, &QComboBox::activated, this, &InputEditor::choose);
    connect(fill_, &QLineEdit::editingFinished, this, [this] { take(chosen_); });
    connect(&model, &ModelController::inputsChanged, this, [this] {
      if (chosen_ != kLive && model_.isLive(input_)) showSource(kLive);
    });
  }

 private:
  void addShape(QHBoxLayout& row) {
    const DeclaredTensor input = declaredInput(*model_.graph(), model_.graph()->inputs[input_]);
    const DeclaredShape& declared = input.shape;
    if (declared && !declared->empty() && isFullyKnown(*declared)) return;
    auto* shape = named<QLineEdit>("shape", "Shape");
    shape->setPlaceholderText(declared ? displayText(namedShapeText(*declared, input, "×", 16)) : "sizes, or scalar");
    shape->setMaximumWidth(140);
    row.addWidget(plainLabel("Shape", "muted"));
    row.addWidget(shape);
    connect(shape, &QLineEdit::editingFinished, this, [this, shape] { model_.setShape(input_, shape->text()); });
    connect(&model_, &ModelController::shapeWanted, shape, [this, shape](size_t wanted) {
      if (wanted == input_) shape->setFocus();
    });
  }

  void choose(int source) {
    if (source != kImage && source != kNpy) return take(source);
    auto* dialog = new QFileDialog(this, "Feed the input", QFileInfo(file_).path());
    dialog->setNameFilters(
        {source == kNpy ? "NumPy arrays (*.npy *.npz)" : "Images (*.png *.jpg *.jpeg *.bmp *.webp)", "All files (*)"});
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QFileDialog::fileSelected, this, [this, source](const QString& file) {
      file_ = file;
      take(source);
    });
    connect(dialog, &QDialog::rejected, this, [this] { source_->setCurrentIndex(chosen_); });
    dialog->open();
  }

  void showSource(int source) {
    chosen_ = source;
    source_->setCurrentIndex(source);
    fill_->setVisible(source == kFill);
    fileName_->setText(source == kImage || source == kNpy ? QFileInfo(file_).fileName() : QString());
    photo_->showFile(source == kImage ? file_ : QString());
  }

  void take(int source) {
    InputChoice choice;
    if (source == kImage || source == kNpy) choice.file = file_.toStdString();
    if (source == kFill) {
      choice.fill = fill_->text().replace(',', '.').toDouble();
      fill_->setText(QString::number(*choice.fill, 'g', 12));  // shows how it was understood
    }
    model_.feed(input_, choice, source == kLive);
    showSource(source);
  }

  ModelController& model_;
  size_t input_;
  int chosen_ = kPattern;
  QString file_;
  QComboBox* source_ = named<QComboBox>("feed", "What to feed");
  QLineEdit* fill_ = named<QLineEdit>("fill", "Value");
  QLabel* fileName_ = yieldingLabel({}, "muted");
  PhotoPreview* photo_ = new PhotoPreview;
};

QLayout* endpointRow(Workspace& workspace, const Endpoint& endpoint) {
  const auto graph = workspace.document()->graph;
  const std::string name = tensorName(*graph, endpoint.tensor);
  const bool hasKey = !endpoint.key.empty() && !name.starts_with(endpoint.key);
  QLabel* type = plainLabel(tensorLabel(*workspace.document(), endpoint.tensor).left(48), "muted");
  QObject::connect(&workspace, &Workspace::documentChanged, type, [&workspace, type, graph, endpoint] {
    if (!workspace.document() || workspace.document()->graph != graph) return;
    type->setText(tensorLabel(*workspace.document(), endpoint.tensor).left(48));
  });
  auto* row = new QHBoxLayout;
  row->addWidget(yieldingLabel(displayText(hasKey ? endpoint.key + " (" + name + ")" : name)), 1);
  row->addWidget(type);
  return row;
}

/// Empty where the file does not quantise the tensor.
QString quantizationOf(const Graph& graph, TensorRef tensor) {
  const std::vector<DeclaredTensor>& declared = graph.node(tensor.node).outputs;
  return tensor.port < std::ssize(declared) ? quantizationText(declared[tensor.port].quantization) : QString();
}

QWidget* makeEndpoints(Workspace& workspace, ModelController& model) {
  QWidget* page = styledBox("page");
  if (!model.graph()) return page;
  const Graph& graph = *model.graph();
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(12, 4, 12, 4);
  const auto list = [&](const QString& title, const std::vector<Endpoint>& endpoints, bool areFed) {
    column->addWidget(plainLabel(title, "title"));
    for (size_t i = 0; i < std::min(endpoints.size(), kMostListed); ++i) {
      column->addLayout(endpointRow(workspace, endpoints[i]));
      if (const QString scale = quantizationOf(graph, endpoints[i].tensor); !scale.isEmpty())
        column->addWidget(yieldingLabel(scale, "muted"));
      if (areFed) column->addWidget(new InputEditor(model, i));
    }
    if (endpoints.empty()) column->addWidget(plainLabel("none", "muted"));
    if (endpoints.size() > kMostListed)
      column->addWidget(plainLabel(QString("and %1 more").arg(endpoints.size() - kMostListed), "muted"));
  };
  list("Inputs", graph.inputs, true);
  list(graph.outputsAreGuessed ? "Outputs (guessed: the file names none)" : "Outputs", graph.outputs, false);
  column->addStretch();
  return page;
}

QLayout* pixelRow(ModelController& model) {
  auto* range = named<QComboBox>("range", "Value range of pictures");
  range->addItems({"0 to 1", "−1 to 1", "0 to 255"});  // in the order of PixelRange
  auto* layout = named<QComboBox>("layout", "Layout of pictures");
  layout->addItems({"Guess the layout", "Channels last", "Channels first"});  // in the order of PixelLayout
  auto* row = new QHBoxLayout;
  row->setContentsMargins(12, 0, 12, 0);
  row->addWidget(plainLabel("Pictures", "muted"));
  for (QComboBox* box : {range, layout}) {
    row->addWidget(box, 1);
    QObject::connect(box, &QComboBox::currentIndexChanged, &model, [&model, range, layout] {
      model.setPixels(
          {static_cast<PixelRange>(range->currentIndex()), static_cast<PixelLayout>(layout->currentIndex())});
    });
  }
  QObject::connect(&model, &ModelController::modelChanged, range,
                   [&model, range] { range->setCurrentIndex(static_cast<int>(model.request().pixels.range)); });
  return row;
}

QString statusOf(const ModelController& model) {
  const auto& result = model.result();
  if (model.isRunning()) return result ? "Running… " + timeText(result->totalMs) : "Running…";
  if (!result) return {};
  return timeText(result->totalMs) + (result->runs > 1 ? QString(", median of %1").arg(result->runs) : ", one run");
}

QLayout* runRow(ModelController& model) {
  auto* row = new QHBoxLayout;
  row->setContentsMargins(12, 0, 12, 0);
  const auto add = [&](const char* name, bool needsRun, const std::function<void()>& act) {
    auto* button = named<QPushButton>(name, name);
    button->setText(name);
    QObject::connect(button, &QPushButton::clicked, &model, [button, act] {
      button->setFocus();  // so that what is being typed counts
      act();
    });
    const auto enable = [&model, button, needsRun] {
      button->setEnabled(needsRun ? model.isRunning() : model.graph() != nullptr);
    };
    QObject::connect(&model, &ModelController::stateChanged, button, enable);
    QObject::connect(&model, &ModelController::modelChanged, button, enable);
    enable();
    row->addWidget(button);
  };
  add("Run", false, [&model] { model.start(ModelController::Task::Run); });
  add("Profile", false, [&model] { model.start(ModelController::Task::Profile); });
  add("Stop", true, [&model] { model.stop(); });
  QLabel* status = yieldingLabel({}, "muted");
  for (const auto signal : {&ModelController::stateChanged, &ModelController::resultChanged})
    QObject::connect(&model, signal, status, [&model, status] { status->setText(statusOf(model)); });
  row->addWidget(status, 1);
  return row;
}

QLabel* timingLine(ModelController& model) {
  QLabel* line = plainLabel({}, "muted");
  line->setObjectName("modelTiming");
  line->setContentsMargins(12, 0, 12, 0);
  line->setWordWrap(true);
  line->hide();
  QObject::connect(&model, &ModelController::resultChanged, line, [&model, line] {
    const auto& result = model.result();
    line->setText(result && result->steps ? QString::fromStdString(timingNote(*result->steps)) : QString());
    line->setVisible(!line->text().isEmpty());
  });
  return line;
}

}  // namespace

QWidget* makeModelPanel(Workspace& workspace, ModelController& model, QMenu& runMenu) {
  auto* scroll = new QScrollArea;
  scroll->setFocusPolicy(Qt::NoFocus);  // it follows the focus of the controls inside it
  scroll->setWidgetResizable(true);
  scroll->setFrameShape(QFrame::NoFrame);
  QObject::connect(&model, &ModelController::modelChanged, scroll, [&workspace, &model, scroll] {
    if (QWidget* old = scroll->widget()) {
      // An editor that loses the focus as it goes must not speak for the next model.
      for (QLineEdit* editor : old->findChildren<QLineEdit*>()) editor->blockSignals(true);
    }
    scroll->setWidget(makeEndpoints(workspace, model));
  });
  QWidget* panel = styledBox("page");
  auto* column = new QVBoxLayout(panel);
  column->setContentsMargins(0, 0, 0, 10);
  column->addWidget(scroll, 1);
  column->addLayout(pixelRow(model));
  column->addLayout(runRow(model));
  column->addWidget(timingLine(model));
  addModelActions(*panel, runMenu, model);
  return panel;
}

}  // namespace opscope
