#pragma once

#include "core/passes/editor.hpp"
#include "core/program/builder.hpp"

namespace opscope::simd {

using passes::Editor;

/// What is computed from one tensor of bytes alone becomes a table, or a plain Dequantize.
void tabulateBytes(Program& program, const Evaluator& evaluator);
/// These two expect the plain Dequantize.
void joinIntegerElementwise(Program& program);
void joinIntegerLayers(Program& program);
/// Swish, HardSwish and Gelu become one op each, which a convolution can then fuse.
void joinCurves(Program& program);
void joinLayerNorms(Program& program);

// Each of these looks at one op, and rewrites the pattern that it starts or ends, if there is one.

/// A convolution with one channel in each group is a depthwise one.
void spotDepthwise(Editor& editor, Op& op);
/// A convolution takes the constant factors and terms that follow it into its weights and bias.
void foldScaleAndShift(Editor& editor, Op& op);
/// A convolution takes the zero padding before it into its own.
void foldSpatialPad(Editor& editor, Op& op);
/// An Add leaves out the channels of zeros that were appended to one operand.
void dropChannelPad(Editor& editor, Op& op);
/// A depthwise filter that is all zero gives a constant. Its channel is removed from the convolution before to the
/// products after, whose biases take the constant's share.
void removeDeadChannels(Editor& editor, Op& op);

/// The evaluator may be empty.
void optimizeProgram(Program& program, const Evaluator& evaluator);

}  // namespace opscope::simd
