#include "widgets/graph/graph_panel.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QToolButton>

#include "widgets/graph/graph_input.hpp"
#include "widgets/graph/minimap.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

/// A model may have hundreds of functions, so they get a list where a pipeline's stages get buttons.
QWidget* makeFunctionList(GraphCanvas& canvas) {
  auto* list = new QComboBox;
  list->setObjectName("functions");
  list->setAccessibleName("Go to a function");
  list->setMaximumWidth(200);
  list->addItem("Main graph");
  for (const Region& region : canvas.scene()->regions) list->addItem(displayText(region.name));
  QObject::connect(list, &QComboBox::activated, &canvas, [&canvas](int index) {
    index == 0 ? canvas.showStart() : canvas.showRegion(canvas.scene()->regions[index - 1]);
  });
  return list;
}

}  // namespace

GraphPanel::GraphPanel(Workspace& workspace, QMenu& viewMenu)
    : canvas_(new GraphCanvas(workspace)),
      title_(plainLabel({}, "title")),
      summary_(plainLabel({}, "muted")),
      sections_(new QHBoxLayout) {
  new GraphInput(*canvas_, workspace);
  new Minimap(*canvas_);
  setFocusProxy(canvas_);

  QWidget* header = styledBox("graphHeader");
  header->setMinimumWidth(320);  // a long title must not widen the window
  auto* row = new QHBoxLayout(header);
  row->setContentsMargins(12, 4, 6, 4);
  row->setSpacing(2);
  row->addWidget(title_);
  row->addSpacing(8);
  row->addWidget(summary_);
  row->addStretch();
  row->addLayout(sections_);
  row->addSpacing(12);
  addZoomControls(*row, viewMenu);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(header);
  column->addWidget(canvas_, 1);
  connect(canvas_, &GraphCanvas::sceneChanged, this, &GraphPanel::describeScene);
}

void GraphPanel::addFooter(QWidget* footer) {
  layout()->addWidget(footer);
  QWidget* before = canvas_;
  for (QWidget* control : footer->findChildren<QWidget*>()) {
    if (control->window() == window() && (control->focusPolicy() & Qt::TabFocus) != 0)
      setTabOrder(std::exchange(before, control), control);
  }
}

void GraphPanel::addZoomControls(QHBoxLayout& row, QMenu& viewMenu) {
  constexpr double kStep = 1.25;
  QAction* in = viewMenu.addAction(namedIcon("zoom-in"), "Zoom &In", this, [this] { canvas_->zoomBy(kStep); });
  in->setShortcuts({QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")});
  QAction* out = viewMenu.addAction(namedIcon("zoom-out"), "Zoom &Out", QKeySequence("Ctrl+-"), this,
                                    [this] { canvas_->zoomBy(1 / kStep); });
  viewMenu.addAction("&Actual Size", QKeySequence("Ctrl+0"), this, [this] { canvas_->zoomBy(1 / canvas_->zoom()); });
  QAction* fit =
      viewMenu.addAction(namedIcon("fit"), "&Whole Graph", QKeySequence("Ctrl+9"), canvas_, &GraphCanvas::showAll);

  QLabel* percent = plainLabel({}, "muted");
  percent->setAlignment(Qt::AlignCenter);
  percent->setMinimumWidth(38);
  connect(canvas_, &GraphCanvas::viewChanged, percent, [this, percent] {
    const double value = 100 * canvas_->zoom();
    percent->setText(value < 1 ? "<1%" : QString::number(qRound(value)) + '%');
  });
  row.addWidget(toolButton(out));
  row.addWidget(percent);
  row.addWidget(toolButton(in));
  row.addWidget(toolButton(fit));
}

void GraphPanel::describeScene() {
  while (const std::unique_ptr<QLayoutItem> item{sections_->takeAt(0)}) delete item->widget();
  const Scene* scene = canvas_->scene();
  title_->setText(scene ? displayText(scene->document->title) : QString());
  summary_->setText(scene ? QString("%L1 nodes").arg(scene->document->nodes.size()) : QString());
  if (!scene || scene->regions.empty()) return;
  if (scene->document->sections.empty()) return sections_->addWidget(makeFunctionList(*canvas_));
  for (const Region& region : scene->regions) {
    auto* button = new QToolButton;
    button->setText(QString("%1  %2").arg(sections_->count() + 1).arg(displayText(region.name)).replace('&', "&&"));
    button->setToolTip(plainTooltip("Go to " + displayText(region.name)));
    connect(button, &QToolButton::clicked, canvas_, [this, region] { canvas_->showRegion(region); });
    sections_->addWidget(button);
  }
}

}  // namespace opscope
