#pragma once

namespace opscope {

class CompareController;
struct Shell;

/// Adds the Compare panel and its command. The profiler must have been added.
void addComparing(const Shell& shell, CompareController& controller);

}  // namespace opscope
