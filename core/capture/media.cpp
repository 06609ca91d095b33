#include "core/capture/media.hpp"

#include <dlfcn.h>

#include "core/resources/data_paths.hpp"
#include "core/tensor/error.hpp"

namespace opscope {
namespace {

const Media& loadModule() {
  void* module = dlopen(libraryPath("media.so").c_str(), RTLD_LAZY | RTLD_LOCAL);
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
