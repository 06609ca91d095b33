#include <algorithm>

#include "core/runtime/step.hpp"
#include "core/runtime/work.hpp"
#include "core/tensor/error.hpp"

namespace opscope::runtime {
namespace {

/// Shapes, axes and paddings: kernels may be built for their values.
bool isSetting(const Tensor& tensor) {
  constexpr int64_t kMostElements = 16;
  return isInteger(tensor.dtype()) && tensor.size() <= kMostElements;
}

/// Equal for any two calls that one built kernel can serve.
std::vector<int64_t> signatureOf(std::span<const Tensor> inputs, const std::vector<Fact>& outputs) {
  std::vector<int64_t> signature;
  const auto append = [&](const std::vector<int64_t>& values) {
    signature.push_back(std::ssize(values));
    signature.insert(signature.end(), values.begin(), values.end());
  };
  for (const Tensor& input : inputs) {
    signature.push_back(static_cast<int64_t>(input.dtype()));
    append(input.shape());
    if (isSetting(input)) append(input.integers());
  }
  for (const Fact& output : outputs) append(output.shape.value_or(Shape{-1}));
  return signature;
}

class DynamicKernel {
 public:
  DynamicKernel(Op op, std::vector<bool> isConstant, std::vector<const Backend*> backends, int threads,
                std::shared_ptr<StepInfo> info)
      : op_(std::move(op)),
        isConstant_(std::move(isConstant)),
        backends_(std::move(backends)),
        threads_(threads),
        info_(std::move(info)) {}

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
    std::vector<Fact> facts(inputs.size());
    std::ranges::transform(inputs, facts.begin(), Fact::of);
    const std::vector<Fact> results = inferOutputs(*op_.operation, facts);
    if (std::vector<int64_t> signature = signatureOf(inputs, results); signature != signature_ || !step_.info) {
      place(inputs, results);
      signature_ = std::move(signature);
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Fact& result = results[i];
      if (!result.shape) continue;
      const bool isView = step_.kind == Step::Kind::Views;
      outputs[i] =
          isView ? Tensor::view(result.dtype, *result.shape, nullptr, {}) : Tensor(result.dtype, *result.shape);
    }
    std::vector<Tensor> handed;
    handed.reserve(step_.inputs.size());
    for (const ValueId index : step_.inputs) handed.push_back(inputs[index]);
    step_.kernel(handed, outputs, workers);
  }

 private:
  /// Asks the backends about a program of this op alone, whose first values are its inputs.
  void place(std::span<const Tensor> inputs, const std::vector<Fact>& results) {
    Program program;
    Op& op = program.ops.emplace_back(Op{.operation = op_.operation, .nodes = op_.nodes, .label = op_.label});
    for (size_t i = 0; i < inputs.size(); ++i) {
      Fact fact{inputs[i].dtype(), inputs[i].shape()};
      if (isConstant_[i] || isSetting(inputs[i])) fact.constant = Constant(inputs[i]);
      op.inputs.push_back(program.addValue(std::move(fact)));
    }
    for (const Fact& result : results) op.outputs.push_back(program.addValue(result));
    program.outputs = op.outputs;
    PlanState state(program, false, threads_);
    step_ = placeOp(state, 0, backends_);
    if (!step_.info) fail("{}. Allow fallback, or choose another backend", step_.label);
    *info_ = *step_.info;
  }

  Op op_;
  std::vector<bool> isConstant_;
  std::vector<const Backend*> backends_;
  int threads_;
  std::shared_ptr<StepInfo> info_;
  std::vector<int64_t> signature_;
  Step step_;
};

/// The steps that follow were planned for the shapes that were inferred, and would read past any others.
Kernel checkingShapes(Kernel kernel, std::vector<Fact> inferred) {
  return [kernel = std::move(kernel), inferred = std::move(inferred)](std::span<const Tensor> inputs,
                                                                      std::span<Tensor> outputs, Workers& workers) {
    kernel(inputs, outputs, workers);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (fitsPartialShape(outputs[i].shape(), inferred[i].knownShape())) continue;
      fail("it gave the shape {}, where opscope expected {}. Please report this fault", shapeText(outputs[i].shape()),
           shapeText(*inferred[i].knownShape()));
    }
  };
}

}  // namespace

Step makeDynamicStep(const Program& program, const Op& op, const std::vector<const Backend*>& backends, int threads) {
  std::vector<bool> isConstant;
  isConstant.reserve(op.inputs.size());
  for (const ValueId input : op.inputs) isConstant.push_back(static_cast<bool>(program.values[input].constant));
  auto info = std::make_shared<StepInfo>(
      StepInfo{.kernel = std::string(op.operation->name()), .nodes = op.nodes, .work = workName(op)});
  DynamicKernel kernel(op, std::move(isConstant), backends, threads, info);
  return {.kind = Step::Kind::Assigns,
          .kernel = checkingShapes(std::move(kernel), program.factsOf(op.outputs)),
          .inputs = op.inputs,
          .outputs = op.outputs,
          .label = op.label,
          .info = info};
}

}  // namespace opscope::runtime

namespace opscope {

std::vector<Tensor> evaluateOp(const Backend& backend, const Op& op, const std::vector<Tensor>& inputs) {
  std::vector<Fact> facts(inputs.size());
  std::ranges::transform(inputs, facts.begin(), Fact::of);
  std::vector<Tensor> outputs(op.operation->outputTypes(facts).size());
  Workers workers(1);
  runtime::DynamicKernel(op, std::vector<bool>(inputs.size(), true), {&backend}, 1, std::make_shared<StepInfo>())(
      inputs, outputs, workers);
  return outputs;
}

}  // namespace opscope
