#include "core/backends/simd/chain.hpp"
#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/large_product.hpp"
#include "core/backends/simd/packed_matrix.hpp"

namespace opscope::simd {
namespace {

/// For each matrix of the result, which matrix of an operand it reads.
std::vector<int64_t> matrixIndices(const Shape& operand, const Shape& result) {
  std::vector<int64_t> indices{0};
  const size_t missing = result.size() - operand.size();
  for (size_t axis = 0; axis + 2 < result.size(); ++axis) {
    const int64_t size = axis < missing ? 1 : operand[axis - missing];
    std::vector<int64_t> finer;
    for (const int64_t index : indices) {
      for (int64_t i = 0; i < result[axis]; ++i) finer.push_back(index * size + i % size);
    }
    indices = std::move(finer);
  }
  return indices;
}

struct Product {
  ops::MatMul operation;
  Shape left;
  Shape right;
  Shape result;
  Constant weights;  ///< the right operand, where it is one constant matrix
  Epilogue epilogue;
};

/// The products of one op, a pair of matrices at a time.
class Pairs {
 public:
  Pairs(const Product& product, InstructionSet set)
      : operation_(product.operation),
        rows_(product.result[product.result.size() - 2]),
        isPacked_(product.weights),
        leftIndices_(matrixIndices(product.left, product.result)),
        rightIndices_(matrixIndices(product.right, product.result)),
        matrix_(set, product.left[product.left.size() - (operation_.transposeA ? 2 : 1)], {0, product.result.back()},
                product.epilogue) {
    if (!isPacked_) return;
    pack(product.weights.tensor().data<float>());
    if (operation_.transposeA) return;
    rows_ *= std::ssize(leftIndices_);  // the batch is only more rows
    leftIndices_.resize(1);
  }

  int64_t count() const { return std::ssize(leftIndices_); }
  int64_t rows() const { return rows_; }
  int64_t columns() const { return matrix_.columns(); }
  const float* leftOf(const Tensor& left, int64_t pair) const {
    return left.data<float>() + leftIndices_[pair] * rows_ * matrix_.depth();
  }

  /// The pairs are taken in order.
  void multiply(int64_t pair, const float* left, const Tensor& right, float* out, const Residual& residual,
                Workers& workers) {
    const int64_t depth = matrix_.depth();
    if (!isPacked_ && (pair == 0 || rightIndices_[pair] != rightIndices_[pair - 1]))
      pack(right.data<float>() + rightIndices_[pair] * depth * columns());
    // The elements of a transposed matrix's row are not neighbours, so each is a run of its own.
    matrix_.multiply(workers,
                     operation_.transposeA ? LeftRows{left, rows_, 1, depth, rows_} : LeftRows{left, rows_, depth},
                     {out, columns()}, residual);
  }

 private:
  void pack(const float* right) {
    if (operation_.transposeB) {
      matrix_.pack(right, 1, matrix_.depth());
    } else {
      matrix_.pack(right, matrix_.columns(), 1);
    }
  }

  ops::MatMul operation_;
  int64_t rows_;
  bool isPacked_;
  std::vector<int64_t> leftIndices_;
  std::vector<int64_t> rightIndices_;
  PackedMatrix matrix_;
};

struct MatrixProduct {
  Pairs pairs;
  int64_t residualChannels;

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
    const Residual residual = residualOf(inputs, residualChannels);
    const Tensor& right = inputs[std::min<size_t>(1, inputs.size() - 1)];  // not read where it is packed
    for (int64_t i = 0; i < pairs.count(); ++i) {
      pairs.multiply(i, pairs.leftOf(inputs[0], i), right,
                     outputs[0].data<float>() + i * pairs.rows() * pairs.columns(),
                     shifted(residual, i * pairs.rows(), 0), workers);
    }
  }
};

/// (queries, keys, values, optional mask): softmax(queries * keys * scale + mask) * values. One head's scores at a time
/// are made and used, so they stay in the cache.
struct Attention {
  Pairs scoring;
  Pairs mixing;
  float scale;
  Shape mask;  ///< of the scores' rank; empty where there is none
  std::vector<int64_t> maskIndices;
  const ElementwiseKernels* kernels;

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
    const int64_t keys = scoring.columns();
    float* scores = scratchFloats(workers, scoring.rows() * keys);
    for (int64_t head = 0; head < scoring.count(); ++head) {
      scoring.multiply(head, scoring.leftOf(inputs[0], head), inputs[1], scores, {}, workers);
      shareOut(workers, scoring.rows(), 4 * keys,
               [&](Range rows, int) { weigh(inputs, head, rows, scores + rows.begin * keys); });
      mixing.multiply(head, scores, inputs[2], outputs[0].data<float>() + head * mixing.rows() * mixing.columns(), {},
                      workers);
    }
  }

  void weigh(std::span<const Tensor> inputs, int64_t head, Range rows, float* scores) const {
    const int64_t keys = scoring.columns();
    const BinaryOperand own{scores, keys, 1};
    const bool scalesLater = scale > 0 && mask.empty();
    if (scale != 1 && !scalesLater)
      kernels->binary(ops::BinaryKind::Mul)(own, {&scale, 0, 0}, scores, rows.size(), keys);
    if (!mask.empty()) {
      const auto [height, width] = std::pair(mask[mask.size() - 2], mask.back());
      const int64_t stride = height == 1 ? 0 : width;
      const float* terms = inputs[3].data<float>() + maskIndices[head] * height * width + rows.begin * stride;
      kernels->binary(ops::BinaryKind::Add)(own, {terms, stride, width == 1 ? 0 : 1}, scores, rows.size(), keys);
    }
    kernels->softmax(scores, scores, rows.size(), keys, scalesLater ? scale : 1, false);
  }
};

Product productAt(const OpSite& site) {
  return {*site.op().as<ops::MatMul>(), *site.input(0).shape, *site.input(1).shape, *site.output().shape};
}

/// The factor of a product with, or a quotient by, a constant of one element.
std::optional<float> factorAt(const std::optional<OpSite>& site) {
  const bool divides = site && isBinary(site->op(), ops::BinaryKind::Div);
  if (!site || (!divides && !isBinary(site->op(), ops::BinaryKind::Mul)) ||
      !isPerChannel(site->input(1), {1, 1, 1, 1}) || site->output().shape != site->input(0).shape)
    return std::nullopt;
  const float factor = site->input(1).constant.tensor().data<float>()[0];
  return divides ? 1 / factor : factor;
}

std::optional<Offer> offerAttention(const OpSite& site, InstructionSet set) {
  const Shape& scores = *site.output().shape;
  Chain chain(site, "matmul", set, 2);
  const std::optional<float> scale = factorAt(chain.next());
  if (scale) chain.take(*chain.next(), "scale");
  std::optional<ValueId> mask;
  if (const auto add = chain.next();
      add && isBinary(add->op(), ops::BinaryKind::Add) && add->output().shape == scores) {
    mask = add->op().inputs[1];
    chain.take(*add, "mask");
  }
  const std::optional<OpSite> softmax = chain.next();
  if (!softmax || softmax->op().as<ops::Softmax>() == nullptr || softmax->op().as<ops::Softmax>()->logarithm)
    return std::nullopt;
  chain.take(*softmax, "softmax");
  const std::optional<OpSite> mix = chain.next();
  if (!mix || mix->op().as<ops::MatMul>() == nullptr || mix->op().as<ops::MatMul>()->transposeA ||
      refuseUnlessPlainFloats(*mix))
    return std::nullopt;
  const Shape& result = *mix->output().shape;
  if (!std::equal(scores.begin(), scores.end() - 1, result.begin(), result.end() - 1)) return std::nullopt;
  chain.take(*mix, "matmul");

  Shape maskShape = mask ? *site.program().values[*mask].shape : Shape();
  if (mask) maskShape.insert(maskShape.begin(), scores.size() - maskShape.size(), 1);
  Offer offer = chain.offer([scoring = productAt(site), mixing = productAt(*mix), scale, maskShape, set] {
    return Kernel(Attention{Pairs(scoring, set), Pairs(mixing, set), scale.value_or(1), maskShape,
                            maskShape.empty() ? Shape() : matrixIndices(maskShape, scoring.result),
                            &elementwiseKernels(set)});
  });
  offer.inputs.push_back(mix->op().inputs[1]);
  if (mask) offer.inputs.push_back(*mask);
  return offer;
}

}  // namespace

Offer offerMatMul(const OpSite& site, const ops::MatMul& /*matMul*/, InstructionSet set) {
  if (const std::optional<Offer> refusal = refuseUnlessPlainFloats(site)) return *refusal;
  Product product = productAt(site);
  if (productOf(product.right, 0, product.right.size() - 2) == 1) product.weights = site.input(1).constant;
  if (std::optional<Offer> large = product.weights ? offerLargeProduct(site, set) : std::nullopt)
    return std::move(*large);
  if (std::optional<Offer> attention = product.weights ? std::nullopt : offerAttention(site, set))
    return std::move(*attention);
  Chain chain(site, "matmul", set, product.weights ? 1 : 2);
  chain.takeAll(product.epilogue);
  return chain.offer([product, set] {
    return Kernel(MatrixProduct{Pairs(product, set), product.epilogue.residualChannels});
  });
}

}  // namespace opscope::simd
