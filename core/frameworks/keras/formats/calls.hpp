#pragma once

#include "core/frameworks/keras/formats/options.hpp"

// How a functional model says what each layer is called with.
namespace opscope::keras {

/// One output of one call of a layer.
struct Reference {
  std::string layer;
  int64_t call = 0;
  int64_t output = 0;
};

struct Argument {
  std::string role;
  Reference source;
  Tensor constant;  ///< present where it has no source
};

struct LayerCall {
  std::vector<Argument> arguments;
  const Json* keywords = nullptr;
};

/// Those in a list or an object of any depth, in order.
std::vector<Reference> referencesIn(const Json& value);
/// From an entry of a layer's "inbound_nodes", in the form of Keras 3 or in the older one.
LayerCall readCall(const Json& inbound);

}  // namespace opscope::keras
