#pragma once

#include "core/targets/report.hpp"
#include "widgets/state/badges.hpp"

namespace opscope {

/// `report` is of `document`, or null while it is being analysed.
BadgeColumn targetColumn(const NamedTarget& target, const std::shared_ptr<const TargetReport>& report,
                         const Document* document);

/// For a target that fails on a document which `fix` would convert. Where it cannot load that at all, the badges are
/// those of the converted model, and say so. `converted` is null until that has been checked.
BadgeColumn convertedColumn(const NamedTarget& target, const std::shared_ptr<const TargetReport>& report,
                            const std::shared_ptr<const TargetReport>& converted, const Document* document);

/// With no reason: for its glyph and colour.
Badge badgeOf(Verdict verdict);
Badge badgeOf(const Finding& finding);
QString verdictText(Verdict verdict);
QString evidenceText(Evidence evidence);

}  // namespace opscope
