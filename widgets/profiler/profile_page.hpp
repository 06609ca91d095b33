#pragma once

#include <QWidget>

#include "widgets/profiler/profile_controller.hpp"

class QLabel;

namespace opscope {

/// A page about the profile on show. Only a page in view is painted, so a hidden one neither asks for figures nor
/// takes them.
class ProfilePage : public QWidget {
 protected:
  explicit ProfilePage(ProfileController& profiles);

  /// `shown` is null where there is no recording.
  virtual void present(const std::shared_ptr<const ShownProfile>& shown) = 0;
  void paintEvent(QPaintEvent* event) override;

  /// Chooses the rows, for all pages at once.
  QWidget* makeGroupingBox(const char* name);
  /// One that is cut short where there is no room.
  static QLabel* makeLine(const char* name, const char* role);
  static void setLine(QLabel& line, const QString& text);
  static QString originOf(const ProfileController::Named& named);

  ProfileController& profiles_;

 private:
  void catchUp();

  bool isBehind_ = true;
};

}  // namespace opscope
