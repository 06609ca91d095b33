#include "widgets/tensors/crops_panel.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QtMath>

#include "widgets/live/live_controller.hpp"
#include "widgets/state/text.hpp"
#include "widgets/tensors/map_pictures.hpp"
#include "widgets/tensors/picture_grid.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

bool isSearch(const Crop& crop) { return crop.name == "palm"; }

QString storyOf(const LiveFrame& frame, bool hasSearched) {
  const TrackerRecipe& recipe = frame.pipeline->recipe;
  QStringList lines{hasSearched ? "The palm model searched the frame." : "The palm model did not run."};
  for (size_t i = 0; i < frame.cropped.size(); ++i) {
    const hands::Region& region = frame.cropped[i];
    lines << QString("Crop %1: %2 px at %3, %4, turned %5°, from %6.")
                 .arg(i + 1)
                 .arg(region.side, 0, 'f', 0)
                 .arg(region.centre.x, 0, 'f', 0)
                 .arg(region.centre.y, 0, 'f', 0)
                 .arg(qRadiansToDegrees(region.angle), 0, 'f', 0)
                 .arg(i < frame.stateBefore.regions.size() ? "the last frame's hand" : "a palm");
  }
  lines << QString("Hands found: %1.").arg(frame.hands.size());
  lines << QString("Thresholds: palm %1, presence %2.").arg(recipe.palmThreshold).arg(recipe.presenceThreshold);
  return lines.join('\n');
}

PictureGrid::Pictures picturesOf(const std::vector<Crop>& crops) {
  const auto caption = [crops](int index) {
    const Crop& crop = crops[index];
    return displayText(crop.name) + QString("  %1×%1").arg(crop.tensor.dim(1));
  };
  const auto image = [crops](int index, QSize most) {
    const Crop& crop = crops[index];
    const MapLayout layout{.height = crop.tensor.dim(1), .width = crop.tensor.dim(2), .inner = 3};
    return colorPicture(crop.tensor, layout, crop.black, crop.white, most);
  };
  const auto describe = [crops](int index, QPointF /*place*/) {
    return QString("Black is %1 and white %2. Double-click for the values.")
        .arg(crops[index].black)
        .arg(crops[index].white);
  };
  return {static_cast<int>(crops.size()), 1, caption, image, describe};
}

}  // namespace

CropsPanel::CropsPanel(Workspace& workspace, LiveController& live, const CropChosen& chosen)
    : workspace_(workspace),
      live_(live),
      heading_(plainLabel({}, "title")),
      story_(plainLabel({}, "muted")),
      grid_(new PictureGrid("Crops")) {
  setObjectName("page");
  setAttribute(Qt::WA_StyledBackground);
  heading_->setObjectName("cropsHeading");
  story_->setObjectName("cropsStory");
  story_->setWordWrap(true);
  story_->setAlignment(Qt::AlignTop);
  story_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  auto* side = new QWidget(this);
  side->setFixedWidth(290);
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins({});
  heading_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  column->addWidget(heading_);
  column->addWidget(story_, 1);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(12, 0, 8, 4);
  row->setSpacing(14);
  row->addWidget(side);
  row->addWidget(grid_, 1);
  grid_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  connect(&live, &LiveController::frameArrived, this, &CropsPanel::refresh);
  connect(&live, &LiveController::stateChanged, this, &CropsPanel::refresh);
  connect(&workspace, &Workspace::documentChanged, this, &CropsPanel::refresh);
  connect(grid_, &PictureGrid::activated, this, [this, chosen](const QModelIndex& index) {
    const Crop crop = crops_[index.row()];
    const Section& section = workspace_.document()->sections[crop.stage];
    const TensorRef input = section.graph->inputs.front().tensor;
    chosen({section.firstNode + input.node, input.port}, crop.turn);
  });
}

void CropsPanel::setActive(bool active) {
  isActive_ = active;
  refresh();
}

void CropsPanel::refresh() {
  live_.setWantsInputs(this, isActive_ && !workspace_.showsFile());
  if (!isActive_) return;
  const auto& frame = live_.frame();
  const std::vector<Crop> before = std::exchange(crops_, {});
  if (!frame || frame->document != workspace_.document() || frame->stageRuns.empty()) {
    heading_->setText("No frame");
    story_->setText(
        workspace_.showsFile()
            ? "Choose Track to see the crops of the hand pipeline. An opened model's input is in the Tensor tab."
            : "The crops show once a frame has been tracked.");
  } else {
    crops_ = cropsOf(*frame->pipeline, frame->stageRuns);
    const bool hasSearched = std::ranges::any_of(crops_, isSearch);
    heading_->setText(QString("Frame %1 of ").arg(frame->frame.position) + displayText(frame->sourceName));
    // While frames flow, the search comes and goes several times a second, so its last picture stays.
    const bool keepsSearch = !hasSearched && !live_.isPaused() && !before.empty() && isSearch(before.front());
    if (keepsSearch && before.front().stage < frame->stages.size()) crops_.insert(crops_.begin(), before.front());
    story_->setText(live_.isPaused() ? storyOf(*frame, hasSearched)
                                     : "Pause to see what decided these crops, and to step from frame to frame.");
  }
  grid_->showPictures(picturesOf(crops_));
}

}  // namespace opscope
