#include "targets/worker/op_file.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "core/file.h"
#include "features/configs.h"
#include "ops/described/add_descriptions.h"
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

absl::Status AddOpOfFile(const Field& entry, ReferencePool& pool, std::vector<std::string>& names) {
  return WithDescription(entry, [&](const Field& description) -> absl::Status {
    const std::string& name = names.emplace_back(description["name"].String());
    const auto evaluate = [&pool, name](const Call& call, auto inputs, described::Floats floats) {
      return pool.Evaluate(name, call, inputs, floats);
    };
    RETURN_IF_ERROR(AddDescribedOp(
        description, {evaluate, ReadSource(entry["reference"]), ReadSource(entry["call"])}));
    const std::string& supported = FindOp(name)->description->text.ttnn.supported;
    return supported.empty() ? absl::OkStatus()
                             : Within("supported", ParseCondition(supported).status());
  });
}

absl::Status AddConfigOfFile(const Field& entry, std::vector<std::string>& names) {
  return WithDescription(entry, [&](const Field& description) -> absl::Status {
    RETURN_IF_ERROR(AddConfig(description));
    const OpSpec& op = *FindOp(description["op"].String());
    if (std::ranges::count(names, op.name) == 0) names.emplace_back(op.name);
    return CheckConfigDescription(*op.configs.back());
  });
}

absl::StatusOr<std::vector<std::string>> AddAllOfFile(const Message& greeting,
                                                      ReferencePool& pool) {
  std::vector<std::string> names;
  absl::Status status;
  RETURN_IF_ERROR(VisitJson(greeting.json, [&](const Field& root) {
    if (root.Has("error")) status = Invalid(root["error"].String());
    for (const Field& op : root["ops"].Items()) {
      if (status.ok()) status = AddOpOfFile(op, pool, names);
    }
    for (const Field& config : root["configs"].Items()) {
      if (status.ok()) status = AddConfigOfFile(config, names);
    }
  }));
  RETURN_IF_ERROR(status);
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
  return names = greeting.ok() ? AddAllOfFile(*greeting, *pool)
                               : Within(options.path, greeting.status());
}

}  // namespace tilefuzz
