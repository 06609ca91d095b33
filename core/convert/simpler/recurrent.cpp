#include "core/program/ops/recurrent.hpp"

#include <algorithm>

#include "core/convert/simpler/simpler.hpp"
#include "core/lower/activation.hpp"
#include "core/lower/normalization.hpp"
#include "core/program/ops/quantized.hpp"
#include "core/program/ops/recurrent_layer.hpp"

namespace opscope::convert {
namespace {

using namespace lowering;
using ops::Recurrence;
using ops::RecurrentLayer;

/// Up to here a loop takes more nodes than the steps do.
constexpr int64_t kMostUnrolledSteps = 2;

/// One step: from the states, that step's rows of the sequences, and the weights, to the next states. The last of
/// those is what the step gives.
using Cell = std::function<Exprs(const Exprs& states, const Exprs& rows, const Exprs& weights)>;

struct Scan {
  Exprs states;
  Exprs sequences;  ///< time comes first. All but the first may be omitted, and so may weights.
  Exprs weights;
  bool backward = false;
  bool keepsSteps = true;
};

Exprs rowsAt(std::span<const Expr> sequences, const Expr& time) {
  Exprs rows;
  for (const Expr& sequence : sequences) rows.push_back(sequence ? gather(sequence, time, 0) : Expr());
  return rows;
}

Exprs unrolled(const Scan& scan, int64_t steps, const Cell& cell) {
  Exprs states = scan.states;
  Exprs given(steps);
  for (int64_t step = 0; step < steps; ++step) {
    const int64_t time = scan.backward ? steps - 1 - step : step;
    Exprs rows;
    for (const Expr& all : scan.sequences) {
      rows.push_back(all ? squeeze(steps == 1 ? all : slice(all, 0, time, time + 1), {0}) : Expr());
    }
    states = cell(states, rows, scan.weights);
    given[time] = expandDims(states.back(), 0);
  }
  states.push_back(concat(given, 0));
  return states;
}

/// The last states, and then what every step gave. That is a queue of a fixed length, so no shape changes in the loop.
Exprs scanned(const Op& origin, const Scan& scan, const Cell& cell) {
  const Expr& first = scan.sequences[0];
  const int64_t steps = first.knownShape() ? first.knownShape().value().at(0) : -1;
  if (steps > 0 && steps <= kMostUnrolledSteps) return unrolled(scan, steps, cell);
  const Expr count = reshape(sizeOf(first, 0), Shape());
  Exprs carried = scan.states;
  const Expr blank = broadcastTo(first.like(0), concat({sizeOf(first, 0), shapeOf(carried.back())}, 0));
  if (scan.keepsSteps) carried.push_back(blank);
  Exprs captured = scan.sequences;
  captured.insert(captured.end(), scan.weights.begin(), scan.weights.end());
  captured.push_back(scan.backward ? count - 1 : Expr());
  const auto turn = [&](const Expr& index, const Exprs& now, const Exprs& read) {
    const auto weights = read.begin() + std::ssize(scan.sequences);
    const Exprs rows = rowsAt({read.begin(), weights}, scan.backward ? read.back() - index : index);
    Exprs next = cell({now.begin(), now.begin() + std::ssize(scan.states)}, rows, {weights, read.end() - 1});
    if (!scan.keepsSteps) return next;
    const Expr row = expandDims(next.back(), 0);
    next.push_back(concat(
        scan.backward ? Exprs{row, slice(now.back(), 0, 0, -1)} : Exprs{slice(now.back(), 0, 1, kToTheEnd), row}, 0));
    return next;
  };
  Exprs results = countedLoop(origin, count, carried, captured, turn);
  if (!scan.keepsSteps) results.push_back(blank);
  return results;
}

Expr unlessEmpty(const Expr& x) {
  return x.knownShape() && std::ranges::count(x.knownShape().value(), 0) > 0 ? Expr() : x;
}
Expr clipped(const Expr& x, float limit) { return limit > 0 ? clamp(x, -limit, limit) : x; }
/// The columns of some gates, where each has `cells` of them.
Expr gatesOf(const Expr& x, int64_t cells, int64_t first, int64_t count = 1) {
  return x ? slice(x, x.rank() - 1, first * cells, (first + count) * cells) : x;
}

/// A step of a RecurrentLayer, from [cell, state] to the same. `weights` are the layer's operands.
Exprs stepLayer(const ops::CellRules& rules, const Expr& drive, const Expr& cell, const Expr& state,
                const Exprs& weights) {
  const Expr& matrix = weights[RecurrentLayer::Weights];
  const Expr& bias = weights[RecurrentLayer::StateBias];
  const int64_t cells = matrix.dim(0);
  const auto fire = [&](const ops::Activation& how, const Expr& sums) {
    return activate(how, clipped(sums, rules.clip));
  };
  if (rules.kind == ops::CellKind::Gru) {
    const auto recalled = [&](const Expr& x, int64_t first, int64_t count) {
      return plusAny(matMul(x, gatesOf(matrix, cells, first, count)), gatesOf(bias, cells, first, count));
    };
    const Exprs gates = split(fire(rules.gate, recalled(state, 0, 2) + gatesOf(drive, cells, 0, 2)), 1, 2);
    const Expr past = rules.resetsProduct ? recalled(state, 2, 1) * gates[1] : recalled(state * gates[1], 2, 1);
    const Expr candidate = fire(rules.candidate, gatesOf(drive, cells, 2) + past);
    return {cell, candidate + gates[0] * (state - candidate)};
  }
  const Expr sums = plusAny(matMul(state, matrix), bias) + drive;
  if (rules.kind == ops::CellKind::Plain) return {cell, fire(rules.candidate, sums)};
  const Exprs parts = split(sums, 1, 4);
  const auto gate = [&](int64_t which, const Expr& seen) {
    const Expr peephole = gatesOf(weights[RecurrentLayer::Peepholes], cells, which);
    return fire(rules.gate, peephole ? parts[which] + seen * peephole : parts[which]);
  };
  const Expr admitted = gate(0, cell);
  const Expr kept = rules.couplesForget ? admitted.like(1) - admitted : gate(2, cell);
  const Expr next = kept * cell + admitted * fire(rules.candidate, parts[3]);
  return {next, gate(1, next) * activate(rules.output, next)};
}

bool isRead(const OpView& view, ValueId value) {
  const auto reads = [&](const Op& op) { return std::ranges::count(op.inputs, value) > 0; };
  return std::ranges::count(view.program.outputs, value) > 0 || std::ranges::any_of(view.program.ops, reads);
}

Exprs recurrentLayer(const OpView& view, const Exprs& operands) {
  const ops::CellRules& rules = view.as<RecurrentLayer>()->rules;
  const bool hasCell = rules.kind == ops::CellKind::Lstm;
  const Expr mask = unlessEmpty(operands[RecurrentLayer::Mask]);
  const Expr& start = operands[RecurrentLayer::State];
  Scan scan{.states = {start},
            .sequences = {operands[RecurrentLayer::Drive], mask ? expandDims(mask, 2) : mask},
            .weights = Exprs(operands.size()),
            .backward = rules.backward,
            .keepsSteps = isRead(view, view.op.outputs[0])};
  for (const auto which : {RecurrentLayer::Weights, RecurrentLayer::StateBias, RecurrentLayer::Peepholes})
    scan.weights[which] = unlessEmpty(operands[which]);
  if (hasCell) scan.states.insert(scan.states.begin(), operands[RecurrentLayer::Cell]);
  const size_t stateAt = scan.states.size() - 1;
  if (mask) scan.states.push_back(broadcastTo(start.like(0), shapeOf(start)));

  const Exprs results = scanned(view.op, scan, [&](const Exprs& now, const Exprs& rows, const Exprs& weights) {
    Exprs next = stepLayer(rules, rows[0], now[0], now[stateAt], weights);
    if (!hasCell) next.erase(next.begin());
    if (!rows[1]) return next;
    const Expr isMasked = equal(rows[1], rows[1].like(0));
    const Expr shown = select(isMasked, rules.repeatsWhenMasked ? now.back() : rows[0].like(0), next.back());
    for (size_t i = 0; i < next.size(); ++i) next[i] = select(isMasked, now[i], next[i]);
    next.push_back(shown);
    return next;
  });
  return {results.back(), results[stateAt], hasCell ? results[0] : operands[RecurrentLayer::Cell]};
}

Expr activated(ops::CellActivation kind, const Expr& x) {
  switch (kind) {
    case ops::CellActivation::Relu: return compute(ops::Clamp::relu(), {x});
    case ops::CellActivation::ReluOne: return clamp(x, -1, 1);
    case ops::CellActivation::Relu6: return clamp(x, 0, 6);
    case ops::CellActivation::Tanh: return unary(ops::UnaryKind::Tanh, x);
    default: return x;
  }
}

/// A step of a Recurrence, from [cell, state] or [state] to the same. `weights` are the op's operands.
Exprs stepRecurrence(const ops::CellSettings& how, const Expr& drive, const Exprs& states, const Exprs& weights) {
  const int64_t cells = weights[Recurrence::Weights].dim(0) / how.gates;
  const auto product = [&](const Expr& x, Recurrence::Operand matrix) {
    const bool isRounded = how.range != ops::DynamicRange::None;
    return matMul(isRounded ? compute(ops::RoundToRange(how.range, false), {x}) : x, weights[matrix], false, true);
  };
  const Exprs parts = split(drive + product(states.back(), Recurrence::Weights), 1, how.gates);
  const auto sums = [&](int64_t index, int64_t peephole = 0, const Expr& seen = {}) {
    Expr x = parts[index];
    if (seen && weights[Recurrence::Peepholes]) x = x + seen * gatesOf(weights[Recurrence::Peepholes], cells, peephole);
    if (weights[Recurrence::Norms])
      x = standardize(x, {1}, 1e-8).values * gatesOf(weights[Recurrence::Norms], cells, index);
    return x + gatesOf(weights[Recurrence::Bias], cells, index);
  };
  const auto sigmoid = [](const Expr& x) { return unary(ops::UnaryKind::Sigmoid, x); };
  Exprs next = states;
  if (how.gates == 1) {
    next[0] = activated(how.activation, sums(0));
  } else {
    const int64_t first = how.gates - 3;
    const Expr kept = sigmoid(sums(first, first, states[0]));
    const Expr admitted = first == 1 ? sigmoid(sums(0, 0, states[0])) : kept.like(1) - kept;
    next[0] = clipped(kept * states[0] + admitted * activated(how.activation, sums(first + 1)), how.cellClip);
    next[1] = sigmoid(sums(first + 2, first + 1, next[0])) * activated(how.activation, next[0]);
  }
  Expr& state = next.back();
  if (weights[Recurrence::Projection])
    state = clipped(plusAny(product(state, Recurrence::Projection), weights[Recurrence::ProjectionBias]),
                    how.projectionClip);
  if (how.stateScale > 0) state = unary(ops::UnaryKind::Round, state / how.stateScale) * how.stateScale;
  return next;
}

Expr recurrence(const OpView& view, const Exprs& operands) {
  const ops::CellSettings& how = view.as<Recurrence>()->settings;
  const auto swapped = [&](const Expr& x) { return how.timeMajor ? x : transpose(x, {1, 0, 2}); };
  Scan scan{.states = {operands[Recurrence::State]},
            .sequences = {swapped(operands[Recurrence::Drive])},
            .backward = how.backward};
  if (how.gates > 1) scan.states.insert(scan.states.begin(), operands[Recurrence::Cell]);
  std::ranges::transform(operands, std::back_inserter(scan.weights), unlessEmpty);
  for (const auto which : {Recurrence::Drive, Recurrence::State, Recurrence::Cell}) scan.weights[which] = {};
  return swapped(scanned(view.op, scan, [&](const Exprs& now, const Exprs& rows, const Exprs& weights) {
                   return stepRecurrence(how, rows[0], now, weights);
                 }).back());
}

}  // namespace

Exprs simplerRecurrent(const OpView& view, const Exprs& operands) {
  if (view.as<RecurrentLayer>() != nullptr) return recurrentLayer(view, operands);
  return view.as<Recurrence>() != nullptr ? Exprs{recurrence(view, operands)} : Exprs();
}

}  // namespace opscope::convert
