#include "widgets/tensors/tensor_panel.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QStackedWidget>
#include <QTabBar>

#include "core/tensor/npy.hpp"
#include "widgets/menus/file_dialogs.hpp"
#include "widgets/model/model_controller.hpp"
#include "widgets/model/saving.hpp"
#include "widgets/model/values_table.hpp"
#include "widgets/state/text.hpp"
#include "widgets/tensors/figures_view.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

constexpr auto kTopic = "tensor";
constexpr size_t kMostListed = 200;  // of outputs, and of inputs
enum Page : uint8_t { kMapsPage, kValuesPage };

template <typename Widget>
Widget* named(Widget* widget, const char* name, const QString& accessibleName) {
  widget->setObjectName(name);
  widget->setAccessibleName(accessibleName);
  return widget;
}

/// Names share their starts, so the end of a long one is kept.
QString labelOf(const QString& role, const Document& document, TensorRef tensor) {
  constexpr qsizetype kLongestName = 44;
  const QString name = displayText(tensorName(*document.graph, tensor));
  QStringList parts{role, shapeLabel(document, tensor),
                    name.size() > kLongestName ? u'…' + name.right(kLongestName) : name};
  parts.removeAll(QString());
  return parts.join("  ·  ");
}

/// A flat index, or -1. The text is an index for each axis, a flat index, or a word.
int64_t placeIn(const TensorReading& reading, const QString& text) {
  static const QRegularExpression kSeparators(R"([\[\],\s]+)");
  const QStringList words = text.toLower().split(kSeparators, Qt::SkipEmptyParts);
  if (words == QStringList{"min"}) return reading.summary.minAt;
  if (words == QStringList{"max"}) return reading.summary.maxAt;
  if (words == QStringList{"nan"}) return reading.summary.nanAt;
  const Shape shape = words.size() == 1 ? Shape{reading.tensor.size()} : reading.tensor.shape();
  if (words.size() != std::ssize(shape)) return -1;
  int64_t flat = 0;
  for (qsizetype axis = 0; axis < words.size(); ++axis) {
    bool isNumber = false;
    const int64_t index = words[axis].toLongLong(&isNumber);
    if (!isNumber || index < 0 || index >= shape[axis]) return -1;
    flat = flat * shape[axis] + index;
  }
  return flat;
}

}  // namespace

TensorPanel::TensorPanel(Workspace& workspace, LiveController& live, ModelController& model)
    : workspace_(workspace),
      watcher_(workspace, live, model),
      chooser_(named(new QComboBox, "tensor", "Tensor")),
      turns_(named(new QComboBox, "tensorHand", "Hand")),
      asStored_(named(new QCheckBox("As stored"), "asStored", "Show the stored integers")),
      pageTabs_(named(new QTabBar, "tensorPages", "Maps or values")),
      place_(named(new QLineEdit, "valuePlace", "Go to a value")),
      save_(named(new QPushButton("Save…"), "saveTensor", "Save the tensor as .npy")),
      run_(named(new QPushButton("Run the model"), "runForTensor", "Run the model")),
      message_(plainLabel({}, "muted")),
      figures_(new FiguresView),
      values_(new ValuesTable("tensor ")),
      pages_(new QStackedWidget),
      bodyOrMessage_(new QStackedWidget) {
  setObjectName("page");
  setAttribute(Qt::WA_StyledBackground);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(12, 4, 8, 4);
  column->addLayout(makeChoosers());
  column->addWidget(bodyOrMessage_, 1);
  auto* tabs = new QHBoxLayout;
  tabs->addWidget(pageTabs_);
  tabs->addWidget(maps_.controls(), 1, Qt::AlignRight);
  tabs->addWidget(place_, 1);
  column->addLayout(tabs);
  bodyOrMessage_->addWidget(makeMessage(model));
  bodyOrMessage_->addWidget(makeBody());
  bodyOrMessage_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  connect(&workspace, &Workspace::documentChanged, this, &TensorPanel::listTensors);
  connect(&workspace, &Workspace::selectionChanged, this, &TensorPanel::listTensors);
  connect(&watcher_, &TensorWatcher::seenChanged, this, &TensorPanel::showSeen);
  listTensors();
}

QLayout* TensorPanel::makeChoosers() {
  chooser_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  chooser_->setMinimumContentsLength(8);
  asStored_->setToolTip("Show the integers that are stored, and not the numbers that they stand for.");
  pageTabs_->addTab("Maps");
  pageTabs_->addTab("Values");
  pageTabs_->setUsesScrollButtons(false);
  place_->setPlaceholderText("Go to 0,5,7 or min, max, nan");
  auto* row = new QHBoxLayout;
  row->addWidget(chooser_, 1);
  for (QWidget* control : std::initializer_list<QWidget*>{turns_, asStored_, save_}) row->addWidget(control);
  connect(chooser_, &QComboBox::activated, this, &TensorPanel::watchChosen);
  connect(asStored_, &QCheckBox::toggled, this, &TensorPanel::watchChosen);
  connect(turns_, &QComboBox::activated, this, [this](int turn) {
    turn_ = turn;
    watchChosen();
  });
  connect(pageTabs_, &QTabBar::currentChanged, this, [this](int page) {
    prefersValues_ = page == kValuesPage;
    showPage();
  });
  connect(place_, &QLineEdit::returnPressed, this, &TensorPanel::goToValue);
  connect(save_, &QPushButton::clicked, this, &TensorPanel::save);
  return row;
}

QWidget* TensorPanel::makeBody() {
  pages_->addWidget(maps_.grid());
  pages_->addWidget(values_);
  auto* body = new QWidget;
  auto* column = new QVBoxLayout(body);
  column->setContentsMargins({});
  column->addWidget(figures_);
  column->addWidget(pages_, 1);
  return body;
}

QWidget* TensorPanel::makeMessage(ModelController& model) {
  message_->setObjectName("tensorMessage");
  message_->setWordWrap(true);
  message_->setAlignment(Qt::AlignCenter);
  connect(run_, &QPushButton::clicked, &model, [&model] { model.start(ModelController::Task::Run); });
  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->addStretch();
  column->addWidget(message_);
  column->addWidget(run_, 0, Qt::AlignHCenter);
  column->addStretch();
  return page;
}

void TensorPanel::listTensors() {
  const std::vector<TensorRef> before = std::exchange(tensors_, {});
  const int chosen = chooser_->currentIndex();
  chooser_->clear();
  if (const NodeId id = workspace_.selection(); id != kNoNode) {
    const Document& document = *workspace_.document();
    const Node& node = document.graph->node(id);
    const auto add = [&](const QString& role, TensorRef tensor) {
      tensors_.push_back(tensor);
      chooser_->addItem(labelOf(role, document, tensor));
    };
    const size_t outputs =
        std::clamp<size_t>(std::max(node.outputs.size(), document.nodes[id].outputs.size()), 1, kMostListed);
    for (int32_t port = 0; std::cmp_less(port, outputs); ++port)
      add(node.isConstant() && isKnownWithoutRun(document, {id, port}) ? "Weight" : "Output", {id, port});
    for (const TensorRef input : std::span(node.inputs).first(std::min(node.inputs.size(), kMostListed))) {
      if (input && !node.isPlaceholder()) add(isKnownWithoutRun(document, input) ? "Weight" : "Input", input);
    }
  }
  if (tensors_ == before) chooser_->setCurrentIndex(chosen);
  chooser_->setEnabled(!tensors_.empty());
  watchChosen();
}

void TensorPanel::showTensor(TensorRef tensor, size_t turn) {
  turn_ = turn;
  if (std::ranges::count(tensors_, tensor) == 0) workspace_.select(tensor.node);
  const auto listed = std::ranges::find(tensors_, tensor);
  if (listed != tensors_.end()) chooser_->setCurrentIndex(static_cast<int>(listed - tensors_.begin()));
  watchChosen();
}

void TensorPanel::watchChosen() {
  const int chosen = chooser_->currentIndex();
  watcher_.watch({chosen < 0 ? TensorRef{} : tensors_[chosen], turn_, asStored_->isChecked()});
}

void TensorPanel::showSeen() {
  const TensorWatcher::Seen& seen = watcher_.seen();
  bodyOrMessage_->setCurrentIndex(seen.reading ? 1 : 0);
  message_->setText(seen.reading ? QString() : seen.text);
  run_->setVisible(seen.needsRun);
  save_->setEnabled(seen.reading != nullptr);
  figures_->showReading(seen.reading, seen.text);
  maps_.show(seen.reading);
  values_->showTensor(seen.reading ? seen.reading->tensor : Tensor());
  // Between readings the controls stay as they are, so that the one in use keeps its place and the focus.
  if (seen.reading || tensors_.empty()) {
    asStored_->setVisible(seen.reading && seen.reading->quantization);
    showTurns(seen.turns);
    showPage();
  }
}

void TensorPanel::showTurns(size_t turns) {
  turns_->setVisible(turns > 1);
  while (std::cmp_less(turns_->count(), turns)) turns_->addItem(QString("Hand %1").arg(turns_->count() + 1));
  while (std::cmp_greater(turns_->count(), turns)) turns_->removeItem(turns_->count() - 1);
  turns_->setCurrentIndex(std::min(static_cast<int>(turn_), turns_->count() - 1));
}

void TensorPanel::showPage() {
  const Page page = prefersValues_ || !maps_.hasMaps() ? kValuesPage : kMapsPage;
  const QSignalBlocker quiet(pageTabs_);
  pageTabs_->setTabEnabled(kMapsPage, maps_.hasMaps());
  pageTabs_->setCurrentIndex(page);
  pages_->setCurrentIndex(page);
  pageTabs_->setVisible(!tensors_.empty());
  maps_.controls()->setVisible(page == kMapsPage && !tensors_.empty());
  place_->setVisible(page == kValuesPage && !tensors_.empty());
}

void TensorPanel::goToValue() {
  const auto& reading = watcher_.seen().reading;
  if (!reading) return;
  const int64_t place = placeIn(*reading, place_->text());
  if (place < 0) {
    return workspace_.post({kTopic,
                            QString("The tensor of shape %1 has no value at '%2'. Give an index for each axis, from 0.")
                                .arg(displayText(shapeText(reading->tensor.shape())), place_->text()),
                            true});
  }
  workspace_.withdraw(kTopic);
  values_->goTo(place);
}

void TensorPanel::save() {
  // What is on show now is saved, though frames go on behind the dialog.
  const Tensor tensor = watcher_.seen().reading->tensor;
  const Document& document = *workspace_.document();
  const QString name = displayText(tensorName(*document.graph, watcher_.choice().tensor)).right(80) + ".npy";
  askWhereToSave(*this, "Save the tensor", "NumPy (*.npy)", name,
                 [this, tensor, model = document.path](const QString& path) {
                   saveInBackground(saving_, workspace_, path, [tensor, model](const std::string& file) {
                     refuseToOverwrite(model, file);
                     writeFileAtomically(file, encodeNpy(tensor));
                   });
                 });
}

}  // namespace opscope
