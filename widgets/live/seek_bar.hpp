#pragma once

class QWidget;

namespace opscope {

class PictureFeed;

/// It shows itself while the source is a video or a folder.
QWidget* makeSeekBar(PictureFeed& feed);

}  // namespace opscope
