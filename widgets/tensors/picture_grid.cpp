#include "widgets/tensors/picture_grid.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr QMargins kAround{4, 4, 4, 18};  // the caption is below
constexpr int kSmallestSide = 56;
constexpr int kScrollBarRoom = 14;
constexpr double kLongestAspect = 4;

}  // namespace

class PictureGrid::Model : public QAbstractListModel {
 public:
  using QAbstractListModel::QAbstractListModel;

  const Pictures& pictures() const { return pictures_; }
  void show(Pictures pictures) {
    const bool isSameCount = pictures.count == pictures_.count;
    if (!isSameCount) beginResetModel();
    pictures_ = std::move(pictures);
    if (!isSameCount) endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : pictures_.count; }
  QVariant data(const QModelIndex& index, int role) const override {
    return index.isValid() && role == Qt::DisplayRole ? pictures_.caption(index.row()) : QVariant();
  }

 private:
  Pictures pictures_;
};

class PictureGrid::Delegate : public QAbstractItemDelegate {
 public:
  explicit Delegate(PictureGrid& grid) : QAbstractItemDelegate(&grid), grid_(grid) {}

  QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
    return grid_.gridSize();
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const QRect box = option.rect.marginsRemoved(kAround);
    const bool isCurrent = option.state.testFlag(QStyle::State_Selected);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    if (isCurrent) fillRounded(*painter, option.rect, 5, theme().selection);
    painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform, false);
    painter->drawImage(box, grid_.model_->pictures().image(index.row(), box.size() * grid_.devicePixelRatio()));
    drawLabel(*painter, QRect(box.left(), box.bottom() + 2, box.width(), kAround.bottom() - 2), index.data().toString(),
              paintFont(11), isCurrent ? theme().text : theme().muted, Qt::AlignHCenter);
    painter->restore();
  }

 private:
  PictureGrid& grid_;
};

PictureGrid::PictureGrid(const QString& name) : model_(new Model(this)) {
  setObjectName(name.toLower());
  setAccessibleName(name);
  setModel(model_);
  setItemDelegate(new Delegate(*this));
  setFlow(LeftToRight);
  setWrapping(true);
  setResizeMode(Adjust);
  setUniformItemSizes(true);
  setVerticalScrollMode(ScrollPerPixel);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void PictureGrid::showPictures(Pictures pictures) {
  if (pictures.count != model_->pictures().count) isEnlarged_ = false;
  model_->show(std::move(pictures));
  fitTiles();
  viewport()->update();
}

void PictureGrid::toggleEnlarged() {
  isEnlarged_ = !isEnlarged_;
  fitTiles();
  scrollTo(currentIndex(), isEnlarged_ ? PositionAtTop : PositionAtCenter);
}

void PictureGrid::fitTiles() {
  const Pictures& pictures = model_->pictures();
  const double aspect = std::clamp(pictures.aspect, 1 / kLongestAspect, kLongestAspect);
  const auto tileOf = [&](int side) {
    const QSize picture = aspect < 1 ? QSize(side, qRound(side / aspect)) : QSize(qRound(side * aspect), side);
    return picture.grownBy(kAround);
  };
  const auto fits = [&](QSize tile) {
    return (width() - kScrollBarRoom) / tile.width() * (height() / tile.height()) >= (isEnlarged_ ? 1 : pictures.count);
  };
  int side = std::max(height(), kSmallestSide);
  while (side > kSmallestSide && !fits(tileOf(side))) --side;
  if (tileOf(side) != gridSize()) setGridSize(tileOf(side));
}

void PictureGrid::resizeEvent(QResizeEvent* event) {
  fitTiles();
  QListView::resizeEvent(event);
}

bool PictureGrid::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QListView::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const QModelIndex index = indexAt(help->pos());
  const QRect box = visualRect(index).marginsRemoved(kAround);
  QString text;
  if (index.isValid() && box.contains(help->pos())) {
    const QPointF offset = help->pos() - box.topLeft();
    text = model_->pictures().describe(index.row(), {offset.x() / box.width(), offset.y() / box.height()});
  }
  QToolTip::showText(help->globalPos(), text, this);
  return true;
}

}  // namespace opscope
