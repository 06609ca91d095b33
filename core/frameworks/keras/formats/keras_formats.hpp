#pragma once

#include "core/formats/format.hpp"

namespace opscope::keras {

/// The .h5 files of Keras 2 and 3.
const Format& hdf5Format();
/// The config.json of a .keras archive, with the weights beside it.
const Format& configFormat();

}  // namespace opscope::keras
