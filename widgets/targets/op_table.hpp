#pragma once

#include "core/workbench/checking/kernel_matrix.hpp"
#include "widgets/targets/target_controller.hpp"

namespace opscope {

/// Ops, or kernels, against the runtimes that may have them.
struct OpTable {
  struct Column {
    QString title;
    QString release;
    bool isOurs = false;
    std::optional<NamedTarget> target;  ///< of a column of kernels
  };
  /// The worst that a column says about a row.
  struct Cell {
    Badge::State state = Badge::State::NotNeeded;
    QString text;  ///< after the glyph
    QString reason;
    std::vector<NodeId> nodes;  ///< those of which it says that
  };
  struct Row {
    QString op;
    std::vector<NodeId> nodes;  ///< none for a kernel, for a library's call, and for the model as a whole
    int64_t multiplyAdds = 0;
    std::vector<Cell> cells;  ///< by column
    int trouble = 0;          ///< how bad its worst target is; 0 where all run it
  };

  std::vector<Column> columns;  ///< the targets, and then our own backends
  std::vector<Row> rows;
  QStringList refusals;  ///< a line for each target that cannot load the document, and so has no column
};

/// A row for each op of the document. It asks about every node, so keep it off the GUI thread. `subject` may be null.
OpTable tallyOps(const Document& document, const CheckSubject* subject, const std::vector<BadgeColumn>& columns,
                 const std::vector<TargetController::Check>& checks);
/// That of the first chosen target that lists its kernels, or else the first of all.
const KernelMatrix& kernelMatrixFor(const std::vector<TargetController::Check>& checks);
/// A row for each kernel of that matrix. A column is at the release that is chosen, or else at the newest.
OpTable listKernels(const std::vector<TargetController::Check>& checks);

}  // namespace opscope
