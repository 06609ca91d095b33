#pragma once

#include "core/hosts/session.hpp"

// What a script in Node or in a browser answers. The first part of a message is JSON, which refers to the others by
// their index. These throw nlohmann's exceptions where it is not as serve.js writes it.
namespace opscope::hosts {

struct Greeting {
  std::optional<std::string> error;
  Registry registry;
  Timing timing;
};

struct Reply {
  Outcome outcome;           ///< without its times
  bool isHostFault = false;  ///< the error is a crash or a lost device, and not the model's
  double runMs = 0;
  double timersMs = 0;  ///< spent on reading a GPU's timers
};

Greeting readGreeting(const std::vector<std::string>& parts);
/// A job that was only loaded has no results.
Reply readReply(const std::vector<std::string>& parts, bool hasResults);

}  // namespace opscope::hosts
