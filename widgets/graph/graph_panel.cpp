#include "widgets/graph/graph_panel.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QToolButton>

#include "widgets/graph/graph_canvas.hpp"
#include "widgets/graph/graph_input.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {

GraphPanel::GraphPanel(Workspace& workspace, QMenu& viewMenu)
    : canvas_(new GraphCanvas(workspace)), row_(new QHBoxLayout), functions_(new QComboBox) {
  new GraphInput(*canvas_, workspace);
  setFocusProxy(canvas_);
  functions_->setObjectName("functions");
  functions_->setAccessibleName("Go to a function");
  functions_->setMaximumWidth(160);
  connect(functions_, &QComboBox::activated, this,
          [this] { canvas_->showRegion(functions_->currentData().toByteArray().toStdString()); });

  QWidget* footer = styledBox("graphFooter");
  footer->setLayout(row_);
  row_->setContentsMargins(6, 3, 6, 3);
  row_->setSpacing(2);
  row_->addWidget(functions_);
  addZoomControls(viewMenu);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(canvas_, 1);
  column->addWidget(footer);
  connect(canvas_, &GraphCanvas::sceneChanged, this, &GraphPanel::listFunctions);
  listFunctions();
}

void GraphPanel::addTools(QWidget* tools) {
  row_->insertWidget(0, tools, 1);
  QWidget* before = canvas_;
  for (QWidget* control : tools->findChildren<QWidget*>()) {
    if (control->window() == window() && (control->focusPolicy() & Qt::TabFocus) != 0)
      setTabOrder(std::exchange(before, control), control);
  }
}

void GraphPanel::addZoomControls(QMenu& viewMenu) {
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
  row_->addWidget(toolButton(out));
  row_->addWidget(percent);
  row_->addWidget(toolButton(in));
  row_->addWidget(toolButton(fit));
}

/// The model map names a pipeline's stages, but a model may have hundreds of functions.
void GraphPanel::listFunctions() {
  const Scene* scene = canvas_->scene();
  const bool hasFunctions = scene && !scene->regions.empty() && scene->document->sections.empty();
  functions_->setVisible(hasFunctions);
  functions_->clear();
  if (!hasFunctions) return;
  functions_->addItem("Main graph");
  for (const Region& region : scene->regions) {
    if (!region.isContinued) functions_->addItem(displayText(region.name), QByteArray::fromStdString(region.name));
  }
}

}  // namespace opscope
