#include "core/capture/media.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "core/tensor/error.hpp"

namespace opscope {
namespace {

const Media& loadModule() {
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  void* module = dlopen((prefix / "lib/opscope/media.so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = module != nullptr ? dlsym(module, "opscopeMedia") : nullptr;
  if (entry == nullptr) {
    fail("The part of opscope that reads cameras and pictures did not load: {}. Install or build opscope again.",
         dlerror());
  }
  return *reinterpret_cast<decltype(&opscopeMedia)>(entry)();
}

}  // namespace

const Media& media() {
  static const Media& loaded = loadModule();
  return loaded;
}

}  // namespace opscope
