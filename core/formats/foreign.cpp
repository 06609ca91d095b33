#include "core/formats/foreign.hpp"

#include <algorithm>

namespace opscope {
namespace {

constexpr const char* kPyTorch =
    "a PyTorch file. Load the model in Python, and export it as ONNX: "
    "torch.onnx.export(model.eval(), sample_inputs, 'model.onnx')";
constexpr const char* kSafetensors =
    "a safetensors file, which has weights but no graph. Load the model in its framework, such as PyTorch, and export "
    "it as ONNX";

}  // namespace

std::optional<std::string> describeForeignModel(const Blob& head) {
  const std::string_view text = head.text();
  const auto holdsAt = [&](size_t at, std::string_view magic) {
    return text.substr(std::min(at, text.size())).starts_with(magic);
  };
  // Before release 1.6, a pickle that starts with PyTorch's own number.
  if (holdsAt(0, "\x80") && text.substr(0, 32).find("\x8A\x0A\x6C\xFC\x9C\x46") != std::string_view::npos)
    return kPyTorch;
  if (holdsAt(5, std::string_view("\0\0\0{\"", 5))) return kSafetensors;
  return std::nullopt;
}

std::optional<std::string> describeForeignArchive(std::string_view member) {
  if (member.ends_with("/data.pkl") && std::ranges::count(member, '/') == 1) return kPyTorch;
  return std::nullopt;
}

}  // namespace opscope
