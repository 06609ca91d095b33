#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/framework/release.hpp"
#include "core/frameworks/onnx/runtime/runtimes.hpp"

// What packaging/onnx/survey found. Types are named as in ONNX Runtime's messages, less "tensor": "seq(float)".
namespace opscope::onnx {

/// What a trial showed, by its letter in survey.json.
enum class Outcome : char {
  Ran = 'r',
  RanOnGpu = 'g',
  Threw = 'x',
  Crashed = 'c',
  NoKernel = 'k',
  BadType = 't',
  NoOp = 'o',
  Retired = 'd',
  Unclear = '?',
  Untried = '-',
};

inline bool isSuccess(Outcome outcome) { return outcome == Outcome::Ran || outcome == Outcome::RanOnGpu; }

/// The outcomes of one trial, by provider and then by the index of the release.
struct History {
  std::array<std::string, 3> letters;

  /// What WebGPU did not take is left to WebAssembly.
  Outcome at(Provider provider, size_t release) const;
};

using TypeSet = std::vector<std::string>;

/// Combinations of types that have fared alike: any choice of one type from each set.
struct Form {
  const History* history = nullptr;
  std::vector<const TypeSet*> types;  ///< by parameter
};

struct Formal {
  size_t parameter = 0;
  bool isOptional = false;
  bool repeats = false;
  bool mixesTypes = false;  ///< its repeats need not be of one type
};

struct FormalAttribute {
  std::string type;  ///< as ONNX names it: "int", "floats"
  bool isRequired = false;
};

/// One version of an op.
struct Schema {
  int64_t since = 0;
  std::vector<const TypeSet*> types;  ///< by parameter: those that it allows
  std::vector<Formal> inputs;
  std::vector<Formal> outputs;
  std::map<std::string, FormalAttribute> attributes;
  std::map<int64_t, std::vector<Form>> forms;  ///< by the opset from which they hold
  std::map<std::string, Release> later;        ///< the arrival of an attribute, "input 7" or "output 4"

  const std::vector<Form>& formsAt(int64_t opSet) const;
};

/// Null where the list has no room for that operand.
const Formal* formalAt(const std::vector<Formal>& formals, size_t index);

struct Limits {
  int64_t irVersion = 0;
  std::map<std::string, int64_t, std::less<>> opSets;
};

struct Survey {
  std::vector<Release> releases;  ///< oldest first
  std::vector<Limits> limits;     ///< by release
  Release schemasFrom;            ///< later releases may have contrib ops and attributes that we do not know
  Release firstWebGpu;
  Release firstWithExternalData;  ///< in WebAssembly
  std::vector<Release> needAdapterInfo;
  std::vector<Release> untried;  ///< their facts are those on which both neighbours agree
  std::map<std::string, History, std::less<>> faults;
  std::map<std::string, std::vector<Schema>, std::less<>> ops;  ///< oldest first
  std::vector<History> histories;
  std::vector<TypeSet> typeSets;

  /// The op's newest schema at or below the opset, or null.
  const Schema* schemaOf(std::string_view op, int64_t opSet) const;
};

/// Loaded on first use.
const Survey& survey();

}  // namespace opscope::onnx
