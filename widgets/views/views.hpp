#pragma once

#include <QMainWindow>
#include <optional>

#include "widgets/views/view.hpp"

namespace opscope {

class Panel;

/// Shows one view's panels at a time, and keeps the layouts of the others.
class Views : public QObject {
  Q_OBJECT

 public:
  /// The window owns it.
  explicit Views(QMainWindow& window);

  /// `title` is one that a view's plan names. Add all panels before the first `choose`.
  Panel& add(const QString& title, QWidget* content);
  void setOffered(Panel& panel, bool isOffered);
  /// Brings the panel forward, in this view if it has it, and else in the last one that had it.
  void show(Panel& panel);
  /// Those of the present view.
  QList<Panel*> panels() const { return panelsOf(current_); }

  View current() const { return current_; }
  void choose(View view);

  /// As `QMainWindow::saveState` writes it. Empty for the usual layout of a view that has not been on show.
  QByteArray layoutOf(View view) const;
  /// An empty layout is the usual one.
  void setLayout(View view, const QByteArray& layout);

 signals:
  /// Another view is on show.
  void chosen();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Memory {
    QByteArray layout;
    std::optional<double> share;  ///< of the window, as in ViewPlan
  };

  Memory& memory() { return memories_.at(static_cast<size_t>(current_)); }
  QList<Panel*> panelsOf(View view) const;
  Panel* dockedPanel() const;
  void place();
  void placeAsUsual(const QList<Panel*>& panels);
  void takeOut(Panel& panel);
  void addTab(Panel& panel);
  void noteShare(QSize windowSize);
  void applyShare();

  QMainWindow& window_;
  QByteArray emptyLayout_;
  QList<Panel*> panels_;
  std::array<Memory, kViews.size()> memories_;
  std::array<View, kViews.size()> recent_ = kViews;  ///< the last one on show first
  View current_ = View::Live;
  bool isPlaced_ = false;
  int appliedSize_ = 0;  ///< what `applyShare` asked for. Any other size is the user's doing.
};

}  // namespace opscope
