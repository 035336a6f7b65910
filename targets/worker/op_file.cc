#include "targets/worker/op_file.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "core/file.h"
#include "features/configs.h"
#include "ops/described/add_descriptions.h"
#include "ops/described/read_description.h"
#include "targets/worker/messages.h"
#include "targets/worker/reference_pool.h"

namespace tilefuzz {
namespace {

absl::StatusOr<std::string> ReadSource(const Field& field) {
  if (field.Has("problem")) return Invalid(field["problem"].String());
  return field["source"].StringOr("");
}

// Its errors name a field of the description, and not of the whole message.
absl::Status WithDescription(const Field& entry,
                             const std::function<absl::Status(const Field&)>& add) {
  const auto added = ReadJson(ToJsonLine(entry["description"].json()),
                              [&](const Field& root) { return std::optional(add(root)); });
  return Within(entry["place"].String(), added.ok() ? added->value() : added.status());
}

absl::Status AddOpOfFile(std::vector<OpSpec>& ops, const Field& entry, ReferencePool& pool) {
  return WithDescription(entry, [&](const Field& description) {
    const auto evaluate = [&pool, name = description["name"].String()](
                              const Call& call, auto inputs, described::Floats floats) {
      return pool.Evaluate(name, call, inputs, floats);
    };
    return AddDescribedOp(ops, description,
                          {evaluate, ReadSource(entry["reference"]), ReadSource(entry["call"])});
  });
}

// These name features, such as the op's own arguments, which exist only once it has been added.
absl::Status CheckConditionsOfOp(const Field& description) {
  const std::string& supported =
      FindOp(description["name"].String())->description->text.ttnn.supported;
  return supported.empty() ? absl::OkStatus()
                           : Within("supported", ParseCondition(supported).status());
}

absl::Status CheckConditionsOfConfig(const Field& description) {
  const described::ConfigDescription text = described::ReadConfigDescription(description);
  Args args;
  args.Set(ConfigTypeKey(text.keyword), text.type);
  return CheckConfigDescription(*FindConfig(*FindOp(text.op), args, text.keyword));
}

absl::StatusOr<std::vector<std::string>> AddAllOfFile(const Field& root, ReferencePool& pool) {
  if (root.Has("error")) return Invalid(root["error"].String());
  const std::vector<Field> op_entries = root["ops"].Items();
  const std::vector<Field> config_entries = root["configs"].Items();
  const auto add_all = [&](std::vector<OpSpec>& ops) {
    for (const Field& entry : op_entries) RETURN_IF_ERROR(AddOpOfFile(ops, entry, pool));
    for (const Field& entry : config_entries) {
      RETURN_IF_ERROR(WithDescription(entry, [&](const Field& x) { return AddConfig(ops, x); }));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ChangeOps(add_all));
  std::vector<std::string> names;
  for (const Field& entry : op_entries) {
    RETURN_IF_ERROR(WithDescription(entry, CheckConditionsOfOp));
    names.push_back(entry["description"]["name"].String());
  }
  for (const Field& entry : config_entries) {
    RETURN_IF_ERROR(WithDescription(entry, CheckConditionsOfConfig));
    const std::string op = entry["description"]["op"].String();
    if (std::ranges::count(names, op) == 0) names.push_back(op);
  }
  return names;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> LoadOpFile(const OpFileOptions& options) {
  struct Loaded {
    std::unique_ptr<ReferencePool> pool;
    absl::StatusOr<std::vector<std::string>> names;
  };
  // The processes end with the program.
  static std::map<std::filesystem::path, Loaded> files;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);

  RETURN_IF_ERROR(ReadFile(options.path).status());
  const auto [entry, is_new] = files.try_emplace(std::filesystem::weakly_canonical(options.path));
  auto& [pool, names] = entry->second;
  if (!is_new) return names;
  pool = std::make_unique<ReferencePool>(options);
  const absl::StatusOr<Message> greeting = pool->Start();
  if (!greeting.ok()) return names = Within(options.path, greeting.status());
  const auto added = ReadJson(greeting->json, [&, &pool = pool](const Field& root) {
    return std::optional(AddAllOfFile(root, *pool));
  });
  return names = added.ok() ? added->value() : Within(options.path, added.status());
}

}  // namespace tilefuzz
