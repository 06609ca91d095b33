#pragma once

#include <QTreeView>

#include "widgets/profiler/profile_model.hpp"

namespace opscope {

class Workspace;

/// A profile's rows, which share the graph's selection.
class ProfileTableView : public QTreeView {
 public:
  /// `selected` is told of each step that comes to be selected, here or elsewhere, and of -1 for none.
  ProfileTableView(Workspace& workspace, ProfileModel::Purpose purpose, std::function<void(int step)> selected = {});

  void present(const std::shared_ptr<const ShownProfile>& shown);
  /// Here and in the graph.
  void choose(int step);

 private:
  void fitNewRows();
  void selectInGraph(int step);
  void selectRow(int step);
  void followSelection();

  Workspace& workspace_;
  std::function<void(int)> selected_;
  ProfileModel* rows_;
  std::shared_ptr<const ShownProfile> shown_;
  bool isLinking_ = false;  // one view is passing its selection to the others
};

}  // namespace opscope
