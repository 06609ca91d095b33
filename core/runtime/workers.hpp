#pragma once

#include <cstddef>
#include <memory>

namespace opscope {

/// The threads that one model runs on.
class Workers {
 public:
  /// 0 means one for each core.
  explicit Workers(int threads);
  ~Workers();

  int count() const { return count_; }
  static int coreCount();

  /// Calls task(i) for each i below `tasks`, split evenly between the threads, and waits. Allocates nothing.
  template <typename Task>
  void forEach(int tasks, const Task& task) {
    dispatch(
        tasks, [](const void* erased, int index) { (*static_cast<const Task*>(erased))(index); }, &task);
  }

  /// Runs `work` inside these threads' arena, which makes each forEach within it cheaper.
  template <typename Work>
  void enter(const Work& work) {
    enterErased([](const void* erased) { (*static_cast<const Work*>(erased))(); }, &work);
  }

  /// Memory for one step's own use, aligned to 64 bytes. All steps share it; it only grows. Ask before forEach.
  std::byte* scratch(size_t bytes);

 private:
  void dispatch(int tasks, void (*call)(const void*, int), const void* task);
  void enterErased(void (*call)(const void*), const void* work);

  struct Arena;
  int count_;
  std::unique_ptr<Arena> arena_;
  std::shared_ptr<std::byte> scratch_;
  size_t scratchBytes_ = 0;
};

}  // namespace opscope
