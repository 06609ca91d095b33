#include "core/formats/tflite/custom_options.hpp"

#include <flatbuffers/flexbuffers.h>

namespace opscope::tflite {

std::vector<Attribute> readCustomOptions(std::string_view op, std::string_view bytes) {
  constexpr size_t kMostBytes = 4096;
  if (op != "TFLite_Detection_PostProcess" || bytes.size() < 3 || bytes.size() > kMostBytes) return {};
  // Aligned, and with zeros after it so that every key ends.
  std::vector<uint8_t> buffer(bytes.size() + 16);
  std::copy(bytes.begin(), bytes.end(), buffer.begin());
  std::vector<uint8_t> visited;
  if (!flexbuffers::VerifyBuffer(buffer.data(), bytes.size(), &visited)) return {};
  const flexbuffers::Map options = flexbuffers::GetRoot(buffer.data(), bytes.size()).AsMap();
  const flexbuffers::TypedVector keys = options.Keys();
  std::vector<Attribute> attributes;
  for (size_t i = 0; i < std::min(keys.size(), options.size()); ++i) {
    const flexbuffers::Reference value = options.Values()[i];
    if (value.IsBool()) attributes.push_back(Attribute::ofBool(keys[i].AsKey(), value.AsBool()));
    if (value.IsIntOrUint()) attributes.push_back(Attribute::ofInt(keys[i].AsKey(), value.AsInt64()));
    if (value.IsFloat()) attributes.push_back(Attribute::ofFloat(keys[i].AsKey(), value.AsDouble()));
  }
  return attributes;
}

}  // namespace opscope::tflite
