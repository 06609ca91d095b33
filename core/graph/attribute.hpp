#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/tensor/tensor.hpp"

namespace opscope {

/// A shape as a file declares it: -1 is a dynamic size, and nothing at all is an unknown rank.
using DeclaredShape = std::optional<Shape>;

/// One setting of a node. A single value is held as a list of one, with `isList` false.
struct Attribute {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"  // GCC 12 takes a scoped enumerator to hide the alias Shape
  enum class Kind : uint8_t { None, Bool, Int, Float, String, Type, Shape, Tensor, Function };
#pragma GCC diagnostic pop

  std::string name;
  Kind kind = Kind::None;
  bool isList = false;
  std::vector<int64_t> ints;         ///< Bool, Int, and Type (as DType)
  std::vector<double> floats;        ///< Float
  std::vector<std::string> strings;  ///< String (any bytes), and Function (its name)
  std::vector<DeclaredShape> shapes;
  std::vector<Tensor> tensors;

  static Attribute ofBool(std::string name, bool value);
  static Attribute ofInt(std::string name, int64_t value);
  static Attribute ofFloat(std::string name, double value);
  static Attribute ofString(std::string name, std::string value);
  static Attribute ofType(std::string name, DType value);
  static Attribute ofShape(std::string name, DeclaredShape value);
  static Attribute ofFunction(std::string name, std::string function);
  static Attribute ofInts(std::string name, std::vector<int64_t> values);
  static Attribute ofFloats(std::string name, std::vector<double> values);
  static Attribute ofStrings(std::string name, std::vector<std::string> values);
};

/// The value on one line, for people.
std::string attributeText(const Attribute& attribute);

}  // namespace opscope
