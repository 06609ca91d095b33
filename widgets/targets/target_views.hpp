#pragma once

#include "widgets/targets/ship_parts.hpp"

class QComboBox;
class QMenu;

namespace opscope {

class TargetFamily;
struct NamedTarget;

/// Its menu ticks targets and picks their releases.
QWidget* makeTargetsButton(TargetController& targets);
/// The family's releases, newest first. It is at the newest where `chosen` is null.
QComboBox* releaseBox(const TargetFamily& family, const NamedTarget* chosen);
/// Appends the cases of resources/examples.json whenever the menu shows.
void addReportExamples(QMenu& examples, TargetController& targets, ModelOpener& opener);

/// Each target's verdict, and what keeps the model from running there.
QWidget* makeFindingsPanel(const ShipParts& ship);
/// The model's ops, or all of a runtime's kernels, by target and backend.
QWidget* makeOpsPanel(const ShipParts& ship);
/// The cause and the remedies of a pasted error.
QWidget* makeExplainPanel(const ShipParts& ship);

}  // namespace opscope
