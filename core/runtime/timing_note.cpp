#include "core/runtime/timing_note.hpp"

#include "core/tensor/text.hpp"

namespace opscope {

Timing timingOf(std::span<const StepInfo> steps) {
  Timing all;
  for (const StepInfo& step : steps) {
    if (all.renderer.empty()) all.renderer = step.timing.renderer;
    all.isSoftware |= step.timing.isSoftware;
    all.isTotalOnly |= step.timing.isTotalOnly;
    all.isSampled |= step.timing.isSampled;
  }
  return all;
}

std::string timingNote(const Timing& timing) {
  std::vector<std::string> sentences;
  if (!timing.renderer.empty()) sentences.push_back("Renderer: " + printable(timing.renderer) + ".");
  if (timing.isSoftware)
    sentences.emplace_back("This is software rendering: its times say nothing about a GPU's speed.");
  if (timing.isTotalOnly) sentences.emplace_back("This runtime gives no per-op times, only the model's total.");
  if (timing.isSampled)
    sentences.emplace_back("This runtime times ops only at the start: each run's total is split by those shares.");
  return joined(sentences, " ");
}

}  // namespace opscope
