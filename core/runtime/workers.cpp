#include "core/runtime/workers.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <future>
#include <vector>

#include "core/tensor/tensor.hpp"

namespace opscope {
namespace {

/// ThreadSanitizer cannot see how oneTBB hands work over, and would call every step a race. Threads of their own let it
/// check the tasks against each other.
[[maybe_unused]] void runOnPlainThreads(int threads, int tasks, void (*call)(const void*, int), const void* task) {
  std::vector<std::future<void>> shares(threads);
  for (int first = 0; first < threads; ++first) {
    shares[first] = std::async(std::launch::async, [=] {
      for (int i = first; i < tasks; i += threads) call(task, i);
    });
  }
  for (std::future<void>& share : shares) share.get();
}

}  // namespace

struct Workers::Arena {
  // oneTBB warns on standard error when asked for more threads than there are cores.
  explicit Arena(int threads) : arena(std::min(threads, coreCount())) {}
  tbb::task_arena arena;
};

Workers::Workers(int threads) : count_(threads > 0 ? threads : coreCount()) {
  if (count_ > 1) arena_ = std::make_unique<Arena>(count_);
}

Workers::~Workers() = default;

int Workers::coreCount() { return tbb::info::default_concurrency(); }

void Workers::dispatch(int tasks, void (*call)(const void*, int), const void* task) {
  if (!arena_ || tasks <= 1) {
    for (int i = 0; i < tasks; ++i) call(task, i);
    return;
  }
#ifdef OPSCOPE_THREAD_SANITIZER
  runOnPlainThreads(count_, tasks, call, task);
#else
  arena_->arena.execute([&] {
    tbb::parallel_for(
        0, tasks, [&](int i) { call(task, i); }, tbb::static_partitioner());
  });
#endif
}

void Workers::enterErased(void (*call)(const void*), const void* work) {
  if (arena_) {
    arena_->arena.execute([&] { call(work); });
  } else {
    call(work);
  }
}

std::byte* Workers::scratch(size_t bytes) {
  if (bytes > scratchBytes_ || !scratch_) {
    scratch_ = allocateAligned(bytes);
    scratchBytes_ = bytes;
  }
  return scratch_.get();
}

}  // namespace opscope
