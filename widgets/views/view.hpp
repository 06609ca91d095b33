#pragma once

#include <QStringList>
#include <array>

namespace opscope {

enum class View : uint8_t { Live, Graph, Profile, Ship };
inline constexpr std::array kViews{View::Live, View::Graph, View::Profile, View::Ship};

/// What a view holds beside the graph, and where, until the user moves it.
struct ViewPlan {
  QString name;
  QString purpose;
  QStringList panels;  ///< their titles, in the order of the tabs
  Qt::DockWidgetArea area = Qt::RightDockWidgetArea;
  double share = 0;  ///< of the window's width, or for panels at the bottom of its height
  bool hasMap = false;
};

const ViewPlan& planOf(View view);

}  // namespace opscope
