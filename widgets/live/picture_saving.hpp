#pragma once

class QAction;
class QWidget;

namespace opscope {

class PictureFeed;

/// The checkable action "record", which writes an annotated video and JSON lines beside it.
QAction* makeRecordAction(PictureFeed& feed, QWidget& owner);
/// The action "savePicture", which writes the frame with its overlay as a PNG.
QAction* makeSavePictureAction(PictureFeed& feed, QWidget& owner);

}  // namespace opscope
