#pragma once

#include "core/targets/report.hpp"
#include "widgets/targets/advice_cards.hpp"
#include "widgets/targets/ship_parts.hpp"

// What the window does about each kind of remedy.
namespace opscope {

/// What remedies are for.
struct RemedyScope {
  std::string target;                ///< empty where it is not known
  std::vector<NodeId> nodes;         ///< of the document on show
  const Finding* finding = nullptr;  ///< where it is one of that document's
};

/// Those that the window can carry out come first, each with its button.
void addRemedies(AdviceCard& card, const ShipParts& ship, const Remedies& remedies, const RemedyScope& scope);
/// A card for a finding on a target. Its nodes are those of the document on show.
void addFindingCard(CardList& cards, const ShipParts& ship, const Finding& finding, const std::string& target,
                    const QString& lead = {});

ButtonPlan fixAllOffer(const ShipParts& ship, const NamedTarget& target, const std::vector<Finding>& findings);
ButtonPlan tryOffer(const ShipParts& ship, const NamedTarget& target);
ButtonPlan releaseOffer(const ShipParts& ship, const NamedTarget& target, Release release);
/// Checks against one of `runtimes`, in the place of the target `old`.
ButtonPlan runtimeOffer(const ShipParts& ship, const std::vector<std::string>& runtimes, const std::string& old);

/// Null where the target can load the document.
const Finding* refusalIn(const TargetReport& report);
/// "FloorMod in Mod"
QString titleOf(const Finding& finding);

}  // namespace opscope
