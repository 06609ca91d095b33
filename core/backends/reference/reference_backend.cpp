#include "core/backends/reference/reference_backend.hpp"

#include <algorithm>
#include <cstring>

#include "core/backends/reference/kernels.hpp"

namespace opscope {
namespace reference {

const KernelTable::Entry* KernelTable::find(const Operation& operation) const {
  const auto found = entries_.find(typeid(operation));
  return found == entries_.end() ? nullptr : &found->second;
}

void store(const Tensor& source, Tensor& output) {
  copyElements(source.converted(output.dtype()), 0, output, 0, output.size());
}

void copyElements(const Tensor& from, int64_t fromIndex, Tensor& to, int64_t toIndex, int64_t count) {
  if (count == 0) return;
  if (from.dtype() == DType::String) {
    std::copy_n(from.strings().begin() + fromIndex, count, to.strings().begin() + toIndex);
    return;
  }
  const size_t width = elementSize(from.dtype());
  if (width == 0 || from.dtype() != to.dtype())
    fail("it cannot copy {} to {}", dtypeName(from.dtype()), dtypeName(to.dtype()));
  std::memcpy(to.bytes() + toIndex * width, from.bytes() + fromIndex * width, count * width);
}

Shape broadcastStrides(const Shape& shape, const Shape& target) {
  Shape strides = stridesOf(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) strides[axis] = shape[axis] == 1 ? 0 : strides[axis];
  strides.insert(strides.begin(), target.size() - shape.size(), 0);
  return strides;
}

}  // namespace reference

namespace {

class ReferenceBackend final : public Backend {
 public:
  ReferenceBackend() {
    reference::addElementwise(table_);
    reference::addConvolution(table_);
    reference::addQuantized(table_);
    reference::addRecurrent(table_);
    reference::addRecurrentLayer(table_);
    reference::addTrees(table_);
    reference::addDetection(table_);
    reference::addMovement(table_);
    reference::addReduction(table_);
    reference::addImage(table_);
    reference::addIndexing(table_);
    reference::addGeneration(table_);
    reference::addSearch(table_);
    reference::addBlocks(table_);
    reference::addMatrix(table_);
    reference::addWindows(table_);
    reference::addSignal(table_);
    reference::addDecode(table_);
    reference::addLists(table_);
  }

  std::string_view name() const override { return "reference"; }

  Offer prepare(const OpSite& site) const override {
    const std::shared_ptr<const Operation>& operation = site.op().operation;
    if (operation->isView()) return site.offerView();
    const reference::KernelTable::Entry* entry = table_.find(*operation);
    if (entry == nullptr) return Offer::refuse("it has no such kernel");
    return site.offer(std::string(operation->name()), [entry, operation]() -> Kernel {
      return [entry, operation](reference::Inputs inputs, reference::Outputs outputs, Workers&) {
        (*entry)(*operation, inputs, outputs);
      };
    });
  }

 private:
  reference::KernelTable table_;
};

}  // namespace

const Backend& referenceBackend() {
  static const ReferenceBackend kBackend;
  return kBackend;
}

}  // namespace opscope
