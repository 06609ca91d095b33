#include "widgets/views/view.hpp"

namespace opscope {

const ViewPlan& planOf(View view) {
  static const std::array<ViewPlan, kViews.size()> kPlans{{
      {"Live", "Watch it run", {"Live", "Crops", "Model", "Outputs"}, Qt::RightDockWidgetArea, 0.6, true},
      {"Graph",
       "Inspect nodes and tensors",
       {"Inspector", "Tensor", "Model", "Outputs"},
       Qt::RightDockWidgetArea,
       0.38,
       true},
      {"Profile", "See where the time goes", {"Profile", "Compare"}, Qt::BottomDockWidgetArea, 0.55},
      {"Ship", "Will it run there?", {"Findings", "Ops", "Explain", "Repair"}, Qt::RightDockWidgetArea, 0.6},
  }};
  return kPlans.at(static_cast<size_t>(view));
}

}  // namespace opscope
