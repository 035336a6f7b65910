#include "features/configs.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/case/limits.h"
#include "ops/described/add_descriptions.h"
#include "ops/described/ranges.h"

namespace tilefuzz {
namespace {

using described::Assignment;
using described::Variables;

constexpr int kTriesToMeetCondition = 30;

struct Fields {
  std::unique_ptr<const Variables> variables;
  std::optional<Expression> requires_that;
};

absl::StatusOr<Fields> ParseFields(const described::ConfigDescription& text) {
  Fields fields;
  ASSIGN_OR_RETURN(fields.variables, Variables::Parse(text.variables, FeaturesAsVariables()));
  ASSIGN_OR_RETURN(fields.requires_that,
                   fields.variables->ParseExpression(text.requires_that, ValueKind::kCondition));
  return fields;
}

// Configs are never freed, so their addresses can be keys.
const absl::StatusOr<Fields>& FieldsOf(const described::Config& config) {
  static std::mutex mutex;
  static auto& parsed = *new std::map<const described::Config*, absl::StatusOr<Fields>>();
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = parsed.try_emplace(&config);
  if (is_new) entry->second = ParseFields(config.text);
  return entry->second;
}

bool AppliesTo(const described::Config& config, const StepView& step) {
  if (!step.traced.inferred.ok() || !FieldsOf(config).ok()) return false;
  if (config.text.when.empty()) return true;
  const Expression* when = FindCondition(config.text.when);
  return when != nullptr && Holds(*when, step);
}

// `settle` gives each field its value, in order.
template <typename Settle>
bool WriteConfig(const described::Config& config, const StepView& step, Args& args, Settle settle) {
  if (!AppliesTo(config, step)) return false;
  const FeatureValues features(step);
  const auto& [variables, requires_that] = *FieldsOf(config);
  Assignment fields(*variables, &features);
  fields.ReadArguments(args);
  for (const size_t field : fields.variables().order()) {
    if (!settle(fields, field)) return false;
  }
  if (requires_that && !requires_that->Holds(fields)) return false;
  args.EraseConfig(config.text.keyword);
  args.Set(config.type_key, config.text.type);
  fields.WriteArguments(args);
  return true;
}

}  // namespace

absl::Status CheckConfigDescription(const described::Config& config) {
  RETURN_IF_ERROR(FieldsOf(config).status());
  const auto check = [](std::string_view key, const std::string& text) {
    return text.empty() ? absl::OkStatus() : Within(key, ParseCondition(text).status());
  };
  RETURN_IF_ERROR(check("when", config.text.when));
  for (const Precision::Override& row : config.text.precision) {
    RETURN_IF_ERROR(check("precision", row.when));
  }
  return check("supported", config.text.supported);
}

std::vector<const described::Config*> ConfigsToDraw(const OpSpec& op) {
  const bool all_shipped = std::ranges::all_of(op.configs, &described::Config::shipped);
  std::vector<const described::Config*> configs;
  for (const auto& config : op.configs) {
    if (all_shipped || !config->shipped()) configs.push_back(config.get());
  }
  return configs;
}

std::vector<std::string_view> ConfigKeywordsOf(const OpSpec& op) {
  std::vector<std::string_view> keywords;
  for (const auto& config : op.configs) {
    if (std::ranges::count(keywords, config->text.keyword) == 0)
      keywords.emplace_back(config->text.keyword);
  }
  return keywords;
}

std::vector<const described::Config*> ConfigsOf(const OpSpec& op, const Args& args) {
  std::vector<const described::Config*> configs;
  for (const std::string_view keyword : ConfigKeywordsOf(op)) {
    if (const described::Config* config = FindConfig(op, args, keyword)) configs.push_back(config);
  }
  return configs;
}

bool ConfigsFit(const StepView& step) {
  const Args& args = step.traced.call.args;
  if (step.traced.op->configs.empty() || !args.HasConfig()) return true;
  Args repaired = args;
  return RepairConfigs(step, repaired) && repaired.map() == args.map();
}

bool DrawConfig(Draw& draw, const described::Config& config, const StepView& step, Args& args) {
  const auto draw_field = [&](Assignment& fields, size_t i) {
    const described::ParsedVariable& field = fields.variables()[i];
    const std::string entry = field.entry ? Cat("[", *field.entry, "]") : "";
    return DrawInRange(draw, fields, i, Cat("args.", field.argument, entry), kMaxDim);
  };
  const int tries = config.text.requires_that.empty() ? 1 : kTriesToMeetCondition;
  for (int i = 0; i < tries; ++i) {
    if (WriteConfig(config, step, args, draw_field)) return true;
  }
  return false;
}

bool RepairConfigs(const StepView& step, Args& args) {
  for (const std::string_view keyword : ConfigKeywordsOf(*step.traced.op)) {
    const described::Config* config = FindConfig(*step.traced.op, args, keyword);
    if (config == nullptr) {
      args.EraseConfig(keyword);
    } else if (!WriteConfig(*config, step, args, described::MoveIntoRange)) {
      return false;
    }
  }
  return true;
}

}  // namespace tilefuzz
