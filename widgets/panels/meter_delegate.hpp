#pragma once

#include <QPainter>
#include <QStyledItemDelegate>

#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {

/// Draws a bar after the text of each cell that has a fraction.
class MeterDelegate : public QStyledItemDelegate {
 public:
  static constexpr int kFractionRole = Qt::UserRole + 1;

  MeterDelegate(QObject* parent, int textWidth) : QStyledItemDelegate(parent), textWidth_(textWidth) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const QRect& cell = option.rect;
    const QRectF track(cell.left() + textWidth_, cell.center().y() - 2, cell.width() - textWidth_ - 10, 5);
    if (track.width() < 10 || !index.data(kFractionRole).isValid()) return;
    const double fraction = index.data(kFractionRole).toDouble();
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    drawMeter(*painter, track, fraction, theme().heat(fraction), theme().hover);
    painter->restore();
  }

 private:
  int textWidth_;
};

}  // namespace opscope
