#include "core/hosts/replies.hpp"

#include <nlohmann/json.hpp>

#include "core/hosts/wire.hpp"

namespace opscope::hosts {
namespace {

using Json = nlohmann::json;

Place placeOf(const Json& entry) { return {entry.value("function", ""), entry.value("node", "")}; }

/// A number of another kind may be beyond any integer.
int64_t integerOf(const Json& number) { return number.is_number_integer() ? number.get<int64_t>() : -1; }

Tensor tensorOf(const Json& entry, const std::vector<std::string>& parts) {
  if (entry.is_null()) return {};
  const auto part = static_cast<size_t>(integerOf(entry.at("part")));
  Shape shape;
  for (const Json& size : entry.at("shape")) shape.push_back(integerOf(size));
  return unpackedTensor(dtypeNamed(entry.at("dtype").get<std::string>()).value_or(DType::Unknown), shape,
                        part < parts.size() ? parts[part] : std::string_view());
}

}  // namespace

Greeting readGreeting(const std::vector<std::string>& parts) {
  const Json header = Json::parse(parts.at(0));
  if (header.contains("error")) return {header.at("error").get<std::string>()};
  Greeting greeting{
      .timing = {header.value("renderer", ""), header.value("isSoftware", false), header.value("isTotalOnly", false)}};
  header.at("release").get_to(greeting.registry.release);
  header.at("kernels").get_to(greeting.registry.kernels);
  header.at("warnings").get_to(greeting.registry.warnings);
  return greeting;
}

Reply readReply(const std::vector<std::string>& parts, bool hasResults) {
  const Json header = Json::parse(parts.at(0));
  if (header.contains("error"))
    return {{header.at("error").get<std::string>(), placeOf(header)}, header.value("isHostFault", false)};
  if (!hasResults) return {};
  Reply reply{.runMs = header.at("ms"), .timersMs = header.value("timersMs", 0.0)};
  for (const Json& entry : header.at("outputs")) reply.outcome.outputs.push_back(tensorOf(entry, parts));
  for (const Json& entry : header.at("kernels"))
    reply.outcome.kernels.push_back(
        {placeOf(entry), entry.at("kernel"), entry.at("ms"), entry.value("isFallback", false)});
  return reply;
}

}  // namespace opscope::hosts
