#include "widgets/model/photo_preview.hpp"

#include "core/capture/frame_source.hpp"

namespace opscope {

PhotoPreview::PhotoPreview() {
  setObjectName("photo");
  setAccessibleName("The chosen image");
  setTextFormat(Qt::PlainText);
  setWordWrap(true);
}

void PhotoPreview::showFile(const QString& path) {
  reading_.cancel();
  clear();
  setHidden(path.isEmpty());
  if (path.isEmpty()) return;
  reading_.start(
      [this, file = path.toStdString(), ratio = devicePixelRatioF()](const std::stop_token&) {
        const Frame frame{readImage(file)};
        const QImage whole(frame.pixels.data<uint8_t>(), frame.width(), frame.height(), qsizetype{3} * frame.width(),
                           QImage::Format_RGB888);
        QImage small = whole.scaled(QSize(200, 112) * ratio, Qt::KeepAspectRatio, Qt::SmoothTransformation).copy();
        small.setDevicePixelRatio(ratio);
        return [this, small] { setPixmap(QPixmap::fromImage(small)); };
      },
      [this](const QString& message) { setText(message); });
}

}  // namespace opscope
