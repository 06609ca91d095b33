#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

// Counts a test program's allocations, by replacing its operator new. So only one of its files may include this.
namespace opscope::test {

inline std::atomic<int64_t> allocations = 0;

}  // namespace opscope::test

// NOLINTBEGIN(misc-definitions-in-headers): a replacement may not be inline
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++opscope::test::allocations;
  return std::malloc(size);
}
void* operator new(size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(misc-definitions-in-headers)
