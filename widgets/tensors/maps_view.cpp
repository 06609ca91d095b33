#include "widgets/tensors/maps_view.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>

#include "widgets/model/values_table.hpp"
#include "widgets/tensors/map_pictures.hpp"
#include "widgets/tensors/picture_grid.hpp"

namespace opscope {
namespace {

constexpr int64_t kMostMaps = 65'536;  // the list is laid out on the GUI thread

QString labelOf(const MapLayout& layout) {
  const QString size = QString("%1×%2").arg(layout.height).arg(layout.width);
  if (layout.count() > kMostMaps) return QString("First %L1 of ").arg(kMostMaps) + size;
  return QString("%L1 of ").arg(layout.count()) + size;
}

QString captionOf(const MapLayout& layout, int64_t map) {
  if (layout.count() == 1) return {};
  if (layout.outer == 1 || layout.inner == 1) return QString::number(map);
  return QString("%1, %2").arg(map / layout.inner).arg(map % layout.inner);
}

PictureGrid::Pictures picturesOf(const std::shared_ptr<const TensorReading>& reading, const MapLayout& layout,
                                 bool oneScale) {
  // Three maps may be a colour picture, which then comes first.
  const int first = layout.count() == 3 ? 1 : 0;
  const double reach = oneScale ? std::max(-reading->summary.min, reading->summary.max) : 0;
  return {.count = first + static_cast<int>(std::min(layout.count(), kMostMaps)),
          .aspect = static_cast<double>(layout.width) / static_cast<double>(layout.height),
          .caption = [=](int index) { return index < first ? "RGB" : captionOf(layout, index - first); },
          .image =
              [=](int index, QSize most) {
                if (index >= first) return mapPicture(reading->tensor, layout, index - first, reach, most);
                return colorPicture(reading->tensor, layout, reading->summary.min, reading->summary.max, most);
              },
          .describe =
              [=](int index, QPointF place) {
                if (index < first) return QString("The tensor's range runs from black to white.");
                const int64_t at = layout.flatIndex(index - first, static_cast<int64_t>(place.y() * layout.height),
                                                    static_cast<int64_t>(place.x() * layout.width));
                return '[' + QString::fromStdString(indexText(reading->tensor.shape(), at)) +
                       "] = " + elementText(reading->tensor, at);
              }};
}

}  // namespace

MapsView::MapsView()
    : grid_(new PictureGrid("Maps")),
      controls_(new QWidget),
      axes_(new QComboBox),
      oneScale_(new QCheckBox("One scale")) {
  axes_->setObjectName("mapAxes");
  axes_->setAccessibleName("Axes of the maps");
  axes_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  oneScale_->setObjectName("oneScale");
  oneScale_->setToolTip("Colour all maps on the tensor's range, and not each on its own.");
  auto* row = new QHBoxLayout(controls_);
  row->setContentsMargins({});
  row->addWidget(axes_);
  row->addWidget(oneScale_);
  connect(axes_, &QComboBox::activated, this, &MapsView::draw);
  connect(oneScale_, &QCheckBox::toggled, this, &MapsView::draw);
  connect(grid_, &PictureGrid::activated, grid_, &PictureGrid::toggleEnlarged);
}

QWidget* MapsView::grid() const { return grid_; }

void MapsView::show(std::shared_ptr<const TensorReading> reading) {
  reading_ = std::move(reading);
  if (reading_) listLayouts();
  draw();
}

void MapsView::listLayouts() {
  const Tensor& tensor = reading_->tensor;
  const std::vector<MapLayout> layouts = hasNumbers(tensor) ? mapLayoutsOf(tensor.shape()) : std::vector<MapLayout>{};
  if (std::exchange(layouts_, layouts) == layouts) return;
  axes_->clear();
  for (const MapLayout& layout : layouts_) {
    axes_->addItem(labelOf(layout));
    axes_->setItemData(axes_->count() - 1,
                       QString("Rows along axis %1, columns along axis %2").arg(layout.rowAxis).arg(layout.columnAxis),
                       Qt::ToolTipRole);
  }
}

void MapsView::draw() {
  grid_->showPictures(reading_ && hasMaps()
                          ? picturesOf(reading_, layouts_[axes_->currentIndex()], oneScale_->isChecked())
                          : PictureGrid::Pictures{});
}

}  // namespace opscope
