// For packaging/tfjs/survey: reads the paths of models, one a line, and writes a line of JSON about each one's last
// node. So the survey learns its facts in the very terms that `check` uses.
#include <iostream>
#include <nlohmann/json.hpp>

#include "core/catalog/catalog.hpp"
#include "core/frameworks/tfjs/targets/faults.hpp"
#include "core/frameworks/tfjs/targets/float16.hpp"
#include "core/frameworks/tfjs/targets/op_kernels.hpp"
#include "core/workbench/checking/checking.hpp"

using namespace opscope;
using namespace opscope::tfjs;
using Json = nlohmann::json;

namespace {

Json describe(const NodeView& view, const Faults& faults) {
  const Traits traits = traitsOf(view);
  const std::vector<std::string> kernels = kernelsOf(view);
  Json line{{"kernels", kernels},
            {"faults", Json::array()},
            {"attributes", Json::array()},
            {"has_float16_risk", float16Finding(view).has_value()},
            {"problem", view.subject.problems[view.id]}};
  for (const Trait& trait : traits) {
    line["traits"][std::string(trait.name)] = trait.value.text();
    if (trait.isAttribute) line["attributes"].push_back(trait.name);
  }
  const auto own = kernels.empty() ? faults.end() : faults.find(kernels.front());
  if (own == faults.end()) return line;
  for (const Fault& fault : own->second) {
    if (fault.holdsFor(view, traits) == Holds::Yes) line["faults"].push_back(fault.place);
  }
  return line;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: tfjs-traits resources/targets < PATHS");
  const Faults faults = loadFaults(argv[1]);
  for (std::string path; std::getline(std::cin, path);) {
    const auto graph = std::make_shared<const Graph>(readModel(path));
    const CheckSubject subject = subjectOfModel(path, graph);
    const auto last = static_cast<NodeId>(graph->nodes.size() - 1);
    std::cout << describe({subject.parts.front().subject, last}, faults) << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
