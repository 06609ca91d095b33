#include "core/formats/graphdef/graphdef_format.hpp"

#include <algorithm>
#include <cctype>

#include "core/formats/graphdef/graph_reader.hpp"

namespace opscope::graphdef {
namespace {

bool looksLikeGraph(std::string_view bytes) {
  const std::string_view node = wire::peek(bytes, 1);
  const std::string_view op = wire::peek(node, 2);
  const auto isVisible = [](unsigned char letter) { return std::isgraph(letter) != 0; };
  return !wire::peek(node, 1).empty() && !op.empty() && std::ranges::all_of(op, isVisible);
}

class GraphDefFormat final : public Format {
 public:
  bool recognises(const Blob& content) const override { return looksLikeGraph(content.text()); }

  Graph read(const ModelFile& file) const override {
    Graph graph{.format = "TensorFlow GraphDef"};
    GraphReader(graph, file.content.owner, file.stop).read(file.content.text());
    guessEndpoints(graph);
    return graph;
  }
};

}  // namespace
}  // namespace opscope::graphdef

const opscope::Format& opscope::graphDefFormat() {
  static const graphdef::GraphDefFormat format;
  return format;
}
