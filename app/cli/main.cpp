#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <cstdio>

#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/cli/parser.hpp"

int main(int argc, char** argv) {
  using namespace opscope::cli;
  // Standard output is for results alone.
  spdlog::set_default_logger(spdlog::stderr_logger_mt("opscope"));
  spdlog::set_level(spdlog::level::warn);
  spdlog::set_pattern("%l: %v");
  const std::vector<Command> commands{
      infoCommand(),   runCommand(),     profileCommand(), handsCommand(),   checkCommand(),
      matrixCommand(), compareCommand(), diffCommand(),    explainCommand(), fixCommand(),
      cutCommand(),    shipCommand(),    installCommand(), drawCommand(),    reportCommand(),
  };
  try {
    const Status status = parseAndRun(commands, argc, argv);
    flushResults();
    return static_cast<int>(status);
  } catch (const std::bad_alloc&) {
    printMessage("error", "out of memory. Close other programs, or use a smaller input");
  } catch (const std::exception& error) {
    printMessage("error", error.what());
  }
  return static_cast<int>(Status::Failed);
}
