// Prints the form of each op of a model, a line each and in the file's order: tflite-forms MODEL
// The line is empty for an op that has none. tests/tools/old_tflite keeps its trials under these.
#include <iostream>

#include "core/catalog/catalog.hpp"
#include "core/frameworks/tflite/formats/file_part.hpp"
#include "core/frameworks/tflite/targets/kernel_form.hpp"
#include "core/workbench/checking/checking.hpp"

using namespace opscope;

int main(int count, char** arguments) try {
  if (count != 2) {
    std::cerr << "Usage: tflite-forms MODEL\n";
    return 2;
  }
  const auto graph = std::make_shared<const Graph>(readModel(arguments[1]));
  const Subject subject = subjectOfModel(arguments[1], graph).parts.at(0).subject;
  for (NodeId id = 0; id < std::ssize(graph->nodes); ++id) {
    if (!tflite::isOperator(graph->node(id))) continue;
    const std::optional<tflite::KernelForm> form = tflite::kernelFormOf({subject, id});
    std::cout << (form ? form->text() : "") << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
