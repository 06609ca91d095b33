#pragma once

#include <QLabel>

#include "widgets/state/background_job.hpp"

namespace opscope {

/// A small view of an image file as a model would be fed it, or why it cannot be read.
class PhotoPreview : public QLabel {
 public:
  PhotoPreview();

  /// An empty path hides it.
  void showFile(const QString& path);

 private:
  BackgroundJob reading_;
};

}  // namespace opscope
