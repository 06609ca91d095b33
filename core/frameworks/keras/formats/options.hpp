#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/formats/format.hpp"

// A layer's description in JSON.
namespace opscope::keras {

using Json = nlohmann::json;

/// Throws for text that is not JSON, or that is nested deeper than `limits().nesting`.
Json parseDescription(std::string_view text);

/// Null where there is no such member, or no object.
const Json& memberOf(const Json& object, const char* key);
/// Empty for anything but a string.
std::string textOf(const Json& value);
/// Keras wraps a tuple and an array in an object. Any other value comes back as it is.
const Json& unwrapped(const Json& value);

/// Adds options as layers.hpp describes them. Those that only matter to training are left out.
void addOptions(const Json& options, const std::string& prefix, Node& node);

/// A number, or nested lists of numbers, as float32. Absent for any other value.
Tensor constantOf(const Json& value);

}  // namespace opscope::keras
