#include "core/frameworks/keras/formats/hdf5.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/formats/reading.hpp"
#include "core/hosts/child_process.hpp"
#include "core/resources/data_paths.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::keras {
namespace {

/// The reading program, and our side of its exchange.
class Exchange {
 public:
  Exchange(const Blob& content, const std::stop_token& stop)
      : patience_{std::chrono::minutes(2), stop}, child_("the reader of HDF5 files", {programPath()}) {
    const auto most = [](int64_t limit) { return static_cast<uint64_t>(limit); };
    const std::array request{uint64_t{content.bytes.size()}, most(limits().unpackedBytes), most(limits().nodes),
                             most(limits().nesting)};
    child_.send({reinterpret_cast<const char*>(request.data()), sizeof request}, patience_);
    child_.send(content.text(), patience_);
  }

  nlohmann::json index() {
    uint64_t size = 0;
    std::memcpy(&size, receive(sizeof size).data(), sizeof size);
    return nlohmann::json::from_cbor(receive(size));
  }

  Tensor array(DType dtype, const Shape& shape) {
    const auto bytes = std::make_shared<const std::string>(receive(checkedByteSize(dtype, shape)));
    return tensorIn({std::as_bytes(std::span(*bytes)), bytes}, dtype, shape);
  }

 private:
  static std::string programPath() {
    const std::string path = libraryPath("read-hdf5");
    if (!std::filesystem::exists(path)) fail("'{}' is missing. Install or build opscope again", path);
    return path;
  }

  std::string receive(size_t size) try { return child_.receive(size, patience_); } catch (const Error& error) {
    fail("it is a damaged HDF5 file. Download or save it again ({})", error.what());
  }

  Patience patience_;
  ChildProcess child_;
};

}  // namespace

Hdf5::Hdf5(const Blob& content, const std::stop_token& stop) {
  Exchange exchange(content, stop);
  const nlohmann::json index = exchange.index();
  if (index.contains("error")) throw Error(index["error"].get<std::string>());
  index.at("texts").get_to(texts);
  for (const nlohmann::json& entry : index.at("arrays")) {
    // Keras on Windows has written its paths with backslashes.
    std::string path = entry.at("path");
    std::ranges::replace(path, '\\', '/');
    arrays[path] =
        exchange.array(entry.at("isFloat").get<bool>() ? DType::Float32 : DType::Int32, entry.at("shape").get<Shape>());
  }
}

std::vector<std::string> Hdf5::textsOf(const std::string& group, const std::string& attribute) const {
  const std::string key = group + '@' + attribute;
  if (const auto whole = texts.find(key); whole != texts.end()) return whole->second;
  std::vector<std::string> joined;
  for (size_t part = 0; texts.contains(key + std::to_string(part)); ++part)
    std::ranges::copy(texts.at(key + std::to_string(part)), std::back_inserter(joined));
  return joined;
}

}  // namespace opscope::keras
