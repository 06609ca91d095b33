#pragma once

#include <QDockWidget>
#include <optional>

class QLabel;
class QMainWindow;
class QToolButton;

namespace opscope {

/// A dock with a slim header, which gets a window's frame when it floats.
class Panel : public QDockWidget {
  Q_OBJECT

 public:
  Panel(const QString& title, QWidget* content, QMainWindow& window);

  /// False for a panel that has nothing to do with the document on show. No view then has it.
  bool isOffered() const { return isOffered_.value_or(true); }
  void setOffered(bool isOffered) { isOffered_ = isOffered; }
  /// Whether the document decides if it shows, rather than a stored layout.
  bool comesAndGoes() const { return isOffered_.has_value(); }

 protected:
  bool event(QEvent* event) override;

 private:
  void refreshHeader();
  void takeFrame();

  QMainWindow& window_;
  QLabel* name_;
  QToolButton* dockButton_;
  std::optional<bool> isOffered_;
};

}  // namespace opscope
