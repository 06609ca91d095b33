#pragma once

#include <array>

#include "core/workbench/shipping/shipping.hpp"

// The words in which the command line, the window and the report put the table of runtimes.
namespace opscope {

enum class ShipColumn : uint8_t { Runtime, Platform, Verdict, Model, Size, Time, Error, InTheWay };
inline constexpr std::array<std::string_view, 8> kShipHeadings{"Runtime", "For",  "Verdict",       "Model",
                                                               "Size",    "Time", "Largest error", "In the way"};

/// In the order of the headings.
std::array<std::string, kShipHeadings.size()> cellsOf(const ShipRow& row);
/// The reasons behind a row, in whole sentences, a line for each.
std::vector<std::string> detailsOf(const ShipRow& row);
/// One sentence with a runtime for each platform that has a row. The rows are ranked.
std::string recommendation(const std::vector<ShipRow>& rows);

}  // namespace opscope
