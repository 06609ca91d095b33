#pragma once

#include <QFrame>
#include <QScrollArea>

#include "widgets/state/workspace.hpp"

class QBoxLayout;
class QPushButton;

namespace opscope {

/// What a button does. With neither `run` nor `choices` it is disabled, and `hint` is the reason.
struct ButtonPlan {
  QString label;
  QString hint;
  std::function<void()> run;
  std::vector<ButtonPlan> choices;  ///< for a menu

  bool isPossible() const { return run || !choices.empty(); }
};

QPushButton* makeButton(const ButtonPlan& offer);
/// Also for a widget whose own button is the caller.
void discard(QWidget* widget);
/// The first of the nodes, or the one after that which is selected.
void selectNext(Workspace& workspace, const std::vector<NodeId>& nodes);

/// One cause, with its remedies. No text is read as markup.
class AdviceCard : public QFrame {
 public:
  /// `tone` is the colour of the title, and `aside` stands quietly at the other end of its line.
  AdviceCard(const QString& title, const QColor& tone, const QString& aside);

  /// An empty text adds nothing.
  void paragraph(const QString& text, const QString& label = {});
  void remark(const QString& text);
  /// Links that select the nodes. `names` is by node.
  void nodes(Workspace& workspace, const std::vector<NodeId>& nodes, const std::vector<std::string>& names,
             const QString& label = {});
  /// A button, and beside it what it is for. The card's first that acts at once stands out.
  void offer(const ButtonPlan& offer, const QString& text);
  /// What only the user can do. Code between backticks gets a button that copies it.
  void advice(const QString& text);
  void code(const QString& lines);

 private:
  void addRow(QWidget* lead, QWidget* rest);

  QBoxLayout* column_;
  bool hasMainButton_ = false;
  bool hasAdvice_ = false;
};

class CardList : public QScrollArea {
 public:
  CardList(const char* name, const QString& accessibleName);

  AdviceCard& add(const QString& title, const QColor& tone, const QString& aside = {});
  void clear();
  /// It scrolls with the cards, and outlasts them.
  void putAbove(QLayout* layout);

 private:
  QBoxLayout* column_;
  std::vector<AdviceCard*> cards_;
};

}  // namespace opscope
