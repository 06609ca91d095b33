// A byte has 256 values, so whatever is computed from one byte alone is a table. The tables are worked out by the ops
// that they replace, and so give the same answers.
#include <map>

#include "core/backends/simd/image.hpp"
#include "core/backends/simd/integer/integer_ops.hpp"
#include "core/backends/simd/passes/passes.hpp"
#include "core/backends/simd/passes/rewriter.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/views.hpp"
#include "core/tensor/error.hpp"

namespace opscope::simd {
namespace {

constexpr int64_t kLevels = 256;
constexpr size_t kMostNodes = 64;  // so that a long chain does not take quadratic time

/// A value as a function of a tensor of bytes.
struct Mapping {
  ValueId source = 0;
  Tensor table;  ///< for each of the source's levels, the lowest first
  std::vector<int32_t> nodes;
};

Tensor allLevels(DType dtype) {
  Tensor levels(dtype, {kLevels});
  for (int i = 0; i < kLevels; ++i) bytesOf(levels)[i] = static_cast<uint8_t>(i ^ flipOf(dtype));
  return levels;
}

/// Where the table is (level - zero) * scale.
std::optional<Quantization> lineOf(const Tensor& table, DType source) {
  const Tensor wide = table.converted(DType::Float64);
  const std::span<const double> entries = wide.values<double>();
  const int64_t zero = std::ranges::find(entries, 0.0) - entries.begin();
  if (zero == kLevels) return std::nullopt;
  const auto scale = static_cast<float>(zero > 0 ? -entries[zero - 1] : entries[1]);
  for (int64_t i = 0; i < kLevels; ++i) {
    if (entries[i] != static_cast<float>(i - zero) * scale) return std::nullopt;
  }
  return Quantization{.scales = {scale}, .zeroPoints = {zero - flipOf(source)}};
}

bool neverFalls(const Tensor& table) {
  const Tensor wide = table.converted(DType::Float64);
  const std::span<const double> entries = wide.values<double>();
  return std::ranges::adjacent_find(entries, [](double a, double b) { return !(a <= b); }) == entries.end();
}

bool worksOnEachElement(const Op& op) {
  if (const auto* dequantize = op.as<ops::Dequantize>()) return dequantize->quantization.scales.size() == 1;
  if (const auto* rescale = op.as<ops::Rescale>()) return rescale->factors.size() == 1 && op.inputs.size() == 1;
  return op.as<ops::Unary>() || op.as<ops::Clamp>() || op.as<ops::Binary>() || op.as<ops::Cast>() ||
         op.as<ops::Quantize>() || op.as<ops::Lookup>();
}

/// Whether the op may come before the table as well as after it.
bool onlyPicksElements(const Op& op, const Tensor& table) {
  if (const auto* resize = op.as<ops::Resize>()) return resize->mode == ops::ResizeMode::Nearest;
  if (const auto* pool = op.as<ops::Pool2D>()) {
    const auto reachesInput = [](const ops::WindowAxis& axis, int64_t kernel) {
      return axis.dilation == 1 && std::max(axis.padBefore, axis.padAfter) < kernel;
    };
    return pool->kind == ops::PoolKind::Max && neverFalls(table) && reachesInput(pool->window.y, pool->kernelHeight) &&
           reachesInput(pool->window.x, pool->kernelWidth);
  }
  return op.operation->isView() || op.as<ops::Transpose>() != nullptr;
}

class Tabulator {
 public:
  explicit Tabulator(const Evaluator& evaluator) : evaluate_(evaluator) {}

  void visit(Rewriter& rewriter, Op& op) {
    const Op* reader = rewriter.onlyReader(op.outputs[0]);
    if (op.inputs.empty() || (op.as<ops::Cast>() != nullptr && reader != nullptr && isWarp(*reader))) return;
    std::optional<Mapping> mapping = worksOnEachElement(op) ? evaluated(rewriter, op) : moved(rewriter, op);
    if (!mapping || mapping->nodes.size() > kMostNodes) return;
    const ValueId output = op.outputs[0];
    if (isByte(rewriter.dtype(output))) mapping = rooted(*mapping);
    replace(rewriter, op, *mapping);
    mappings_[output] = std::move(*mapping);
  }

 private:
  /// By the nearest bytes, which a layer can read as they are.
  std::optional<Mapping> mappingOf(const Rewriter& rewriter, ValueId value) const {
    if (rewriter.fact(value).constant) return std::nullopt;
    if (isByte(rewriter.dtype(value))) return Mapping{value, allLevels(rewriter.dtype(value))};
    const auto found = mappings_.find(value);
    return found == mappings_.end() ? std::nullopt : std::optional(found->second);
  }

  /// By the bytes that its own source is a table of.
  Mapping rooted(const Mapping& mapping) const {
    const auto found = mappings_.find(mapping.source);
    if (found == mappings_.end()) return mapping;
    const Mapping& inner = found->second;
    Mapping result{inner.source, mapping.table.clone(), inner.nodes};
    const size_t bytes = elementSize(mapping.table.dtype());
    for (int64_t i = 0; i < kLevels; ++i) {
      const size_t level = bytesOf(inner.table)[i] ^ flipOf(inner.table.dtype());
      std::copy_n(mapping.table.bytes() + level * bytes, bytes, result.table.bytes() + i * bytes);
    }
    result.nodes.insert(result.nodes.end(), mapping.nodes.begin(), mapping.nodes.end());
    return result;
  }

  std::optional<Mapping> evaluated(const Rewriter& rewriter, const Op& op) const {
    std::vector<Mapping> variables;
    for (const ValueId input : op.inputs) {
      if (std::optional<Mapping> mapping = mappingOf(rewriter, input)) {
        variables.push_back(std::move(*mapping));
      } else if (!rewriter.scalar(input) &&
                 !(op.as<ops::Lookup>() && input == op.inputs[1] && rewriter.fact(input).constant)) {
        return std::nullopt;
      }
    }
    if (variables.empty() || elementSize(rewriter.dtype(op.outputs[0])) == 0) return std::nullopt;
    if (variables.front().source != variables.back().source)
      variables = {rooted(variables.front()), rooted(variables.back())};
    const ValueId source = variables.front().source;
    if (source != variables.back().source || rewriter.shape(source) != rewriter.shape(op.outputs[0]))
      return std::nullopt;

    Op credited = op;
    std::vector<Tensor> operands;
    auto variable = variables.begin();
    for (const ValueId input : op.inputs) {
      const Constant& constant = rewriter.fact(input).constant;
      if (!constant) Rewriter::credit(credited, variable->nodes);
      operands.push_back(constant ? constant.tensor().reshaped({constant.tensor().size()}) : (variable++)->table);
    }
    try {
      return Mapping{source, evaluate_(op, operands).at(0), credited.nodes};
    } catch (const Error&) {
      return std::nullopt;  // such as a division by a level that may never come
    }
  }

  /// The op is done on the bytes instead.
  std::optional<Mapping> moved(Rewriter& rewriter, const Op& op) const {
    std::optional<Mapping> mapping =
        isByte(rewriter.dtype(op.inputs[0])) ? std::nullopt : mappingOf(rewriter, op.inputs[0]);
    const auto isConstant = [&](ValueId input) { return static_cast<bool>(rewriter.fact(input).constant); };
    if (!mapping || !onlyPicksElements(op, mapping->table) ||
        !std::all_of(op.inputs.begin() + 1, op.inputs.end(), isConstant))
      return std::nullopt;
    const DType dtype = rewriter.dtype(op.outputs[0]);
    if (dtype != DType::Float32 && dtype != DType::Float64) return std::nullopt;
    Op onBytes = op;
    onBytes.inputs[0] = mapping->source;
    mapping->source =
        rewriter.insert(onBytes, {{rewriter.dtype(mapping->source), rewriter.shape(op.outputs[0])}}).front();
    return mapping;
  }

  /// An op of another type stays, since mostly nothing will read it in the end.
  static void replace(Rewriter& rewriter, Op& op, const Mapping& mapping) {
    const DType from = rewriter.dtype(mapping.source);
    const DType to = mapping.table.dtype();
    const std::optional<Quantization> line = isFloating(to) ? lineOf(mapping.table, from) : std::nullopt;
    const auto become = [&](auto operation, std::vector<ValueId> inputs) {
      op.operation = std::make_shared<const decltype(operation)>(std::move(operation));
      op.inputs = std::move(inputs);
      op.nodes = {};
      Rewriter::credit(op, mapping.nodes);
    };
    if (line && to == DType::Float32) {
      become(ops::Dequantize(*line), {mapping.source});
    } else if (line && to == DType::Float64) {
      const Op narrow{std::make_shared<ops::Dequantize>(*line), {mapping.source}, {}, mapping.nodes, op.label};
      become(ops::Cast(to), rewriter.insert(narrow, {{DType::Float32, rewriter.shape(mapping.source)}}));
    } else if (to == from &&
               std::equal(mapping.table.bytes(), mapping.table.bytes() + kLevels, allLevels(from).bytes())) {
      become(ops::Reshape(), {mapping.source, rewriter.constant(Tensor::ofInts(rewriter.shape(mapping.source)))});
    } else if (isByte(to) || to == DType::Float32) {
      become(ops::Lookup(), {mapping.source, rewriter.constant(mapping.table)});
    }
  }

  const Evaluator& evaluate_;
  std::map<ValueId, Mapping> mappings_;
};

}  // namespace

void tabulateBytes(Program& program, const Evaluator& evaluator) {
  Tabulator tabulator(evaluator);
  Rewriter::run(program, [&](Rewriter& rewriter, Op& op) { tabulator.visit(rewriter, op); });
}

}  // namespace opscope::simd
