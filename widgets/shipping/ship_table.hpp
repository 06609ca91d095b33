#pragma once

#include "widgets/targets/ship_parts.hpp"

namespace opscope {

/// The top of the Ship view: a row for each runtime, under the sentence that recommends some.
QWidget* makeShipTable(const ShipParts& ship);

}  // namespace opscope
