#pragma once

#include "core/framework/dialect.hpp"

namespace opscope::keras {

inline constexpr FileType kHdf5File{"Keras HDF5", ".h5"};
inline constexpr FileType kArchiveFile{"Keras", ".keras"};
inline constexpr FileType kLayersModelFile{"TF.js Layers model", ".json", false};

const Dialect& dialect();

}  // namespace opscope::keras
