#pragma once

#include "core/convert/weights.hpp"
#include "core/program/builder.hpp"

// What every written model is better for. None of these looks inside loops and branches.
namespace opscope::convert {

/// Moves the constant factors that follow a convolution or a matrix product into its weights, unless those would no
/// longer be small. The terms become a convolution's bias, or one Add of a vector after any other layer.
void foldScalesAndShifts(Program& program, const Storage& storage, const Evaluator& evaluator);

/// Spells a window's padding as Valid or Same where that is what it comes to, with the zeros of a Pad before it.
void settlePaddings(Program& program);

/// Clamps floats before they are cast to 8 or 16 bits. Our casts saturate, and those of other runtimes do not.
void spellOutSaturation(Program& program, const Evaluator& evaluator);

/// Drops casts, reshapes and arithmetic that change nothing, and joins reshapes that follow each other.
void dropIdleOps(Program& program, const Evaluator& evaluator);

/// Cancels transposes as `passes::cancelTransposes` does, where only ranks are known: each moves down through the ops
/// that do not mind, until it meets another. The program stays as it is unless fewer are left.
void sinkTransposes(Program& program, const Evaluator& evaluator);

}  // namespace opscope::convert
