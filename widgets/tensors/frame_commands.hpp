#pragma once

namespace opscope {

struct Shell;

/// Stepping through frames, and saving and opening one.
void addFrameCommands(const Shell& shell);

}  // namespace opscope
