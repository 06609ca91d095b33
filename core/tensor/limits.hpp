#pragma once

#include <cstdint>

namespace opscope {

/// What an untrusted file may ask for. Each message about a limit names the option that raises it.
struct Limits {
  int64_t tensorBytes = int64_t{2} << 30;    ///< --max-tensor-mb
  int64_t nodes = 1'000'000;                 ///< --max-nodes
  int64_t nesting = 64;                      ///< --max-nesting
  int64_t unpackedBytes = int64_t{4} << 30;  ///< --max-unpacked-mb
  int64_t loopTurns = 100'000;               ///< --max-loop-turns
};

/// The limits of this process. Change them only at start-up.
inline Limits& limits() {
  static Limits current;
  return current;
}

}  // namespace opscope
