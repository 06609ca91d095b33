#pragma once

#include <QList>

class QAction;
class QWidget;

namespace opscope {

class PictureFeed;
class PictureView;

/// The row above the picture: how to draw a model's outputs, the source's size and turn, the preview, and `commands`.
QWidget* makePictureControls(PictureFeed& feed, PictureView& view, const QList<QAction*>& commands);

}  // namespace opscope
