#pragma once

#include "core/lower/expression.hpp"
#include "core/program/ops/activation.hpp"

namespace opscope::lowering {

Expr activate(const ops::Activation& activation, const Expr& x);

}  // namespace opscope::lowering
