#include "core/frameworks/keras/framework.hpp"

#include "core/frameworks/keras/dialect.hpp"
#include "core/frameworks/keras/formats/keras_formats.hpp"

namespace opscope {
namespace {

class KerasFramework final : public Framework {
 public:
  Formats formats() const override { return {&keras::hdf5Format(), &keras::configFormat()}; }
  std::vector<const Dialect*> dialects() const override { return {&keras::dialect()}; }
  std::vector<std::shared_ptr<const TargetFamily>> targetFamilies() const override { return {}; }
};

}  // namespace

const Framework& kerasFramework() {
  static const KerasFramework kFramework;
  return kFramework;
}

}  // namespace opscope
