#include "core/frameworks/onnx/formats/local_functions.hpp"

#include <algorithm>

#include "core/formats/protobuf.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::onnx {
namespace {

using Nodes = google::protobuf::RepeatedPtrField<schema::Node>;

/// What one call hands to a function's body.
struct Binding {
  std::map<std::string, const schema::Attribute*> attributes;
  std::set<std::string> omittedInputs;
  size_t& copiedBytes;

  void count(const protobuf::Message& copied) {
    copiedBytes += copied.ByteSizeLong();
    if (std::cmp_greater(copiedBytes, limits().unpackedBytes / 8))
      fail("its functions expand too far. If that is intended, raise --max-unpacked-mb");
  }

  void fillIn(Nodes& nodes) {
    for (schema::Node& node : nodes) {
      for (std::string& input : *node.mutable_inputs()) {
        if (omittedInputs.contains(input)) input.clear();
      }
      google::protobuf::RepeatedPtrField<schema::Attribute> old;
      old.Swap(node.mutable_attributes());
      for (schema::Attribute& attribute : old) fillIn(attribute, node);
    }
  }

  void fillIn(schema::Attribute& attribute, schema::Node& node) {
    if (attribute.refers_to().empty()) {
      if (attribute.has_one_graph()) fillIn(*attribute.mutable_one_graph()->mutable_nodes());
      node.add_attributes()->Swap(&attribute);
    } else if (const auto given = attributes.find(attribute.refers_to()); given != attributes.end()) {
      count(*given->second);
      schema::Attribute& filled = *node.add_attributes();
      filled = *given->second;
      filled.set_name(attribute.name());
    }
  }
};

/// Equal for calls that one copy serves.
std::string signatureOf(const schema::Node& call) {
  schema::Node signature;
  *signature.mutable_attributes() = call.attributes();
  for (const std::string& input : call.inputs()) signature.add_inputs(input.empty() ? "" : "given");
  return protobuf::serialise(signature);
}

schema::Function copyFor(const schema::Node& call, const schema::Function& function, size_t& copiedBytes) {
  if (call.inputs_size() > function.inputs_size()) {
    fail("it hands {} inputs to a function that takes {}. Export the model again", call.inputs_size(),
         function.inputs_size());
  }
  Binding binding{.copiedBytes = copiedBytes};
  binding.count(function);
  for (const auto* attributes : {&function.attribute_defaults(), &call.attributes()}) {
    for (const schema::Attribute& attribute : *attributes) binding.attributes[attribute.name()] = &attribute;
  }
  schema::Function copy = function;
  copy.clear_inputs();
  for (int i = 0; i < function.inputs_size(); ++i) {
    if (i < call.inputs_size() && !call.inputs(i).empty()) {
      copy.add_inputs(function.inputs(i));
    } else {
      binding.omittedInputs.insert(function.inputs(i));
    }
  }
  binding.fillIn(*copy.mutable_nodes());
  return copy;
}

}  // namespace

LocalFunctions::LocalFunctions(const schema::Model& model) {
  for (const schema::Function& function : model.functions()) {
    const std::string op = opName(function.domain(), function.name());
    functions_[{op, function.overload()}] = &function;
    takenOps_.insert(op);
  }
}

std::optional<std::string> LocalFunctions::opFor(const schema::Node& call) {
  if (functions_.empty()) return std::nullopt;
  const auto found = functions_.find({opName(call.domain(), call.op()), call.overload()});
  if (found == functions_.end()) return std::nullopt;
  const schema::Function& function = *found->second;
  const auto [entry, isNew] = ops_.try_emplace({&function, signatureOf(call)});
  if (isNew) {
    entry->second = newOp(function);
    waiting_.push_back({entry->second, copyFor(call, function, copiedBytes_)});
  }
  return entry->second;
}

std::string LocalFunctions::newOp(const schema::Function& function) {
  std::string op = opName(function.domain(), function.name());
  int64_t& count = copyCounts_[op];
  if (++count == 1) return op;
  while (!takenOps_.insert(fmt::format("{}_{}", op, count)).second) ++count;
  return fmt::format("{}_{}", op, count);
}

std::optional<LocalFunctions::Copy> LocalFunctions::takeNext() {
  if (waiting_.empty()) return std::nullopt;
  Copy next = std::move(waiting_.front());
  waiting_.pop_front();
  return next;
}

}  // namespace opscope::onnx
