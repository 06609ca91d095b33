#include "widgets/live/picture_panel.hpp"

#include <QBoxLayout>
#include <QMenu>

#include "widgets/live/picture_controls.hpp"
#include "widgets/live/picture_feed.hpp"
#include "widgets/live/picture_saving.hpp"
#include "widgets/live/picture_stage.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {

QWidget* makePicturePanel(Workspace& workspace, LiveController& live, ModelController& model, QMenu& runMenu) {
  QWidget* panel = styledBox("page");
  auto* feed = new PictureFeed(workspace, live, model, panel);
  auto* stage = new PictureStage(*feed);
  const QList<QAction*> commands{makeSavePictureAction(*feed, *stage), stage->fullScreenAction()};
  runMenu.addSeparator();
  runMenu.addAction(makeRecordAction(*feed, *stage));
  runMenu.addActions(commands);
  // On the whole screen the stage is a window, which the menu's keys would not reach.
  QObject::connect(stage->fullScreenAction(), &QAction::toggled, stage,
                   [stage, &runMenu] { stage->addActions(runMenu.actions()); });
  auto* column = new QVBoxLayout(panel);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(makePictureControls(*feed, stage->view(), commands));
  column->addWidget(stage, 1);
  return panel;
}

}  // namespace opscope
