#pragma once

#include <onnx.pb.h>

#include <deque>
#include <map>
#include <optional>
#include <set>

namespace opscope::onnx {

/// A model's own functions. Each call is given a copy that has the call's attributes filled in, and lacks the inputs
/// that the call omits. Equal calls share one.
class LocalFunctions {
 public:
  struct Copy {
    std::string op;
    schema::Function function;
  };

  /// The model must outlast this.
  explicit LocalFunctions(const schema::Model& model);

  /// The op that names a call's copy. Nothing where the node calls no local function.
  std::optional<std::string> opFor(const schema::Node& call);
  /// A copy that has not been taken yet.
  std::optional<Copy> takeNext();

 private:
  std::string newOp(const schema::Function& function);

  std::map<std::tuple<std::string, std::string>, const schema::Function*> functions_;  ///< by op and overload
  std::map<std::pair<const schema::Function*, std::string>, std::string> ops_;         ///< by function and call
  std::map<std::string, int64_t> copyCounts_;
  std::set<std::string> takenOps_;
  std::deque<Copy> waiting_;
  size_t copiedBytes_ = 0;
};

}  // namespace opscope::onnx
