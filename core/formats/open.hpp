#pragma once

#include "core/formats/format.hpp"

namespace opscope {

/// Reads a model of any known format, which is recognised by content. Throws with the file's name, the cause and the
/// remedy.
Graph readModel(const std::string& path, std::stop_token stop = {});
Graph readModel(const ModelFile& file);

}  // namespace opscope
