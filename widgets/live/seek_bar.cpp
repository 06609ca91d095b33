#include "widgets/live/seek_bar.hpp"

#include <QAbstractSlider>
#include <QBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>

#include "widgets/live/picture_feed.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

/// A press anywhere takes the handle there. The value changes when it is let go, since going back in a video is slow.
class Track : public QAbstractSlider {
 public:
  Track() {
    setObjectName("seek");
    setAccessibleName("Position in the video");
    setOrientation(Qt::Horizontal);
    setTracking(false);
    setFocusPolicy(Qt::StrongFocus);
    setFixedHeight(22);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  }

 protected:
  void mousePressEvent(QMouseEvent* event) override {
    setSliderDown(true);
    mouseMoveEvent(event);
  }
  void mouseMoveEvent(QMouseEvent* event) override {
    const double share = std::clamp((event->position().x() - kRadius) / (width() - 2 * kRadius), 0.0, 1.0);
    setSliderPosition(qRound(share * maximum()));
  }
  void mouseReleaseEvent(QMouseEvent* /*event*/) override { setSliderDown(false); }

  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const double share = static_cast<double>(sliderPosition()) / std::max(maximum(), 1);
    const QRectF track(kRadius, height() / 2.0 - 2, width() - 2 * kRadius, 4);
    drawMeter(painter, track, share, theme().accent, theme().border);
    const QRectF handle(share * track.width(), track.center().y() - kRadius, 2 * kRadius, 2 * kRadius);
    fillRounded(painter, handle, kRadius, hasFocus() ? theme().text : theme().accent);
  }

 private:
  static constexpr double kRadius = 6;
};

QString clockText(double seconds) {
  const auto whole = static_cast<int64_t>(seconds);
  return QString("%1:%2").arg(whole / 60).arg(whole % 60, 2, 10, QChar('0'));
}

QString placeText(const Frame& frame, int position) {
  if (!frame.file.empty()) return QString("%1 / %2").arg(position + 1).arg(frame.length);
  return clockText(position / frame.rate) + " / " + clockText(static_cast<double>(frame.length) / frame.rate);
}

}  // namespace

QWidget* makeSeekBar(PictureFeed& feed) {
  auto* bar = new QWidget;
  auto* track = new Track;
  QLabel* place = plainLabel({}, "muted");
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(8, 2, 12, 2);
  row->setSpacing(8);
  row->addWidget(track, 1);
  row->addWidget(place);
  bar->hide();
  const auto showPlace = [&feed, track, place] {
    place->setText(placeText(feed.picture()->frame, track->sliderPosition()));
  };
  QObject::connect(track, &QAbstractSlider::sliderMoved, place, showPlace);
  QObject::connect(track, &QAbstractSlider::valueChanged, &feed, &PictureFeed::seek);
  QObject::connect(&feed, &PictureFeed::pictureChanged, bar, [&feed, bar, track, showPlace] {
    const Frame* frame = feed.picture() && feed.picture()->frame.length > 1 ? &feed.picture()->frame : nullptr;
    const QSignalBlocker quiet(track);
    bar->setVisible(frame != nullptr);
    if (frame == nullptr) return track->setSliderDown(false);
    if (track->isSliderDown()) return;
    track->setMaximum(static_cast<int>(frame->length - 1));
    track->setPageStep(std::max(track->maximum() / 10, 1));
    track->setValue(static_cast<int>(frame->position));
    showPlace();
  });
  return bar;
}

}  // namespace opscope
