#pragma once

#include "core/workbench/checking/checking.hpp"

namespace opscope {

/// Whether the target fails on a model of the subject which `fix` would convert for it. Quick.
bool failsBeforeConversion(const CheckSubject& subject, const NamedTarget& target, const TargetReport& report);

/// The report on what `fix` would write, told about the subject's own nodes. It converts the models, so keep it off the
/// GUI thread. `request` is the one that a single model's subject was made with.
TargetReport checkAfterConversion(const CheckSubject& subject, const NamedTarget& target,
                                  const RunRequest& request = {}, const std::stop_token& stop = {});

}  // namespace opscope
