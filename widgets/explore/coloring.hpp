#pragma once

#include <QColor>

#include "widgets/explore/snapshot.hpp"

namespace opscope {

struct ModelDiff;
struct NodeDiff;

enum class ColorBy : uint8_t { OpKind, Verdict, Backend, Time, MultiplyAdds, Memory, Error, Diff };

/// A colour for each node, and what the colours mean.
struct Coloring {
  struct Key {
    QString label;
    QColor color;
  };
  std::vector<uint32_t> colors;  ///< as NodeLooks has them
  std::vector<Key> legend;
  QString note;  ///< what is measured, or what to do where there is nothing to colour by
};

/// All that a colouring can be made from.
struct ColorSources {
  Snapshot snapshot;
  NodeMarks errors;
  std::shared_ptr<const ModelDiff> diff;  ///< null where there is none
  bool showsSecond = false;               ///< which of the diff's models the document is
};

/// Slow for a large model, so call it off the GUI thread.
Coloring colorNodes(ColorBy by, const ColorSources& sources, const Theme& colors);

/// "+ added", in its colour.
Coloring::Key keyOf(const NodeDiff& node, const Theme& colors);

}  // namespace opscope
