#pragma once

#include <QRectF>

#include "widgets/map/map_tracks.hpp"

class QPainter;

namespace opscope {

/// What the model map shows, and where.
struct MapPicture {
  RunningOrder order;
  std::vector<MapTrack> tracks;
  std::vector<double> costs;   ///< by slot
  std::vector<double> places;  ///< as RunningOrder gives them
  double width = 0;

  double height() const;
  /// The part that runs along the model, between the tracks' names and their summaries.
  QRectF strip() const;
  /// These span the whole width.
  QRectF namesRow() const;
  QRectF costRow() const;
  QRectF trackRow(size_t track) const;

  double leftOf(int32_t slot) const { return strip().left() + places[slot] * strip().width(); }
  /// The nearest one, where `x` is outside the strip. There must be slots.
  int32_t slotAt(double x) const;

  void paint(QPainter& painter, const Workspace& workspace) const;
};

}  // namespace opscope
