#include "core/frameworks/tflite/formats/kept_file.hpp"

#include <cstring>
#include <functional>

#include "core/frameworks/tflite/formats/extras.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tflite {
namespace {

constexpr char kCopyMark = 'c';
constexpr char kPlaceMark = 'p';

struct Place {
  std::span<const std::byte> file;
  size_t holder = 0;  ///< a node
  const std::byte* holderBytes = nullptr;
};

}  // namespace

void keepFile(Graph& graph, const Blob& file) {
  forgetFile(graph);
  const std::byte* start = file.bytes.data();
  for (size_t id = 0; file.owner && id < graph.nodes.size(); ++id) {
    const std::byte* bytes = graph.nodes[id].value.bytes();
    if (std::less()(bytes, start) || !std::less()(bytes, start + file.bytes.size())) continue;
    const Place place{file.bytes, id, bytes};
    graph.unparsed += kPlaceMark + std::string(reinterpret_cast<const char*>(&place), sizeof(place));
    return;
  }
  graph.unparsed += kCopyMark + std::string(file.text());
}

void forgetFile(Graph& graph) { graph.unparsed = packed({std::string(firstPacked(graph.unparsed))}); }

bool isWithoutFile(const Graph& graph) { return afterFirstPacked(graph.unparsed).empty(); }

std::span<const std::byte> keptFile(const Graph& graph) {
  const std::string_view kept = afterFirstPacked(graph.unparsed);
  if (kept.starts_with(kCopyMark)) return std::as_bytes(std::span(kept)).subspan(1);
  if (Place place; kept.starts_with(kPlaceMark) && kept.size() == 1 + sizeof(place)) {
    std::memcpy(&place, kept.data() + 1, sizeof(place));
    if (place.holder < graph.nodes.size() && graph.nodes[place.holder].value.bytes() == place.holderBytes)
      return place.file;
  }
  fail("this graph is not that of a .tflite file. Open the file itself, or choose one of opscope's own backends");
}

}  // namespace opscope::tflite
