// libFuzzer's entry points. OPSCOPE_FUZZ_PARSER chooses the parser, and without it their names are printed.
// OPSCOPE_FUZZ_SEEDS may name a folder, to which that parser's seeds are written first.
#include <algorithm>
#include <fstream>

#include "core/tensor/error.hpp"
#include "tests/fuzz/parsers.hpp"

using namespace opscope::fuzz;

namespace {

const Parser* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("OPSCOPE_FUZZ_PARSER");
  const auto found = std::ranges::find(parsers(), name != nullptr ? name : "", &Parser::name);
  if (found == parsers().end()) {
    for (const Parser& parser : parsers()) fmt::print("{}\n", parser.name);
    std::exit(name != nullptr ? 2 : 0);
  }
  chosen = &*found;
  if (const char* folder = std::getenv("OPSCOPE_FUZZ_SEEDS")) {
    int count = 0;
    for (const std::string& seed : seedsOf(chosen->name))
      std::ofstream(fmt::format("{}/seed-{}", folder, ++count), std::ios::binary) << seed;
  }
  lowerLimits();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    chosen->parse({reinterpret_cast<const char*>(data), size});
  } catch (const opscope::Error&) {
    return 0;  // a refusal is a right answer
  }
  return 0;
}
