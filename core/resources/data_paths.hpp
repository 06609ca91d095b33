#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// A file or folder that comes with the program, such as "models/nanodet.json", "pipelines" or "demo".
/// It is in ../share/opscope from the running program, in a build folder as in an installed prefix.
std::string dataPath(std::string_view relative);

/// A module or a helper program that comes with the program, in ../lib/opscope.
std::string libraryPath(std::string_view relative);

/// A place in opscope's part of the user's XDG data folder, for what must be kept. Creates nothing.
std::string userDataPath(std::string_view relative = {});

/// A place in opscope's part of the user's XDG cache folder, for what can be made again. Creates nothing.
std::string userCachePath(std::string_view relative = {});

}  // namespace opscope
