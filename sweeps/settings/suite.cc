#include "sweeps/settings/suite.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/numbers.h"
#include "absl/time/time.h"
#include "core/case/limits.h"
#include "core/file.h"
#include "corpus/known/known.h"
#include "generators/around.h"
#include "ops/spec/op_patterns.h"
#include "ops/spec/read_case.h"

namespace tilefuzz {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMostWeight = 1'000'000;

// Reads an object's optional members into settings, and remembers which keys are allowed.
class SettingsReader {
 public:
  SettingsReader(const Field& object, const fs::path& folder) : object_(object), folder_(folder) {}

  template <typename T, typename Read>
  void Set(std::string_view key, T& setting, Read read) {
    keys_.push_back(key);
    if (const Field field = object_[key]; field.present()) setting = std::invoke(read, field);
  }

  void Path(std::string_view key, std::string& path) {
    Set(key, path, [&](const Field& field) { return Resolved(field.String()); });
  }

  // Entries in `words` are keywords, and are not resolved as paths.
  void Paths(std::string_view key, std::vector<std::string>& paths,
             std::initializer_list<std::string_view> words = {}) {
    Set(key, paths, [&](const Field& field) {
      std::vector<std::string> given = field.Strings();
      for (std::string& path : given) {
        if (std::ranges::count(words, path) == 0) path = Resolved(path);
      }
      return given;
    });
  }

  // A name, or a path if it looks like one.
  void NameOrPath(std::string_view key, std::string& setting, std::string_view extension) {
    Set(key, setting, [&](const Field& field) {
      const std::string name = field.String();
      const bool is_path =
          extension.empty() ? fs::path(name).has_parent_path() : HasExtension(name, extension);
      return is_path ? Resolved(name) : name;
    });
  }

  void RefuseOtherKeys(std::initializer_list<std::string_view> more) {
    keys_.insert(keys_.end(), more);
    object_.AllowKeys(keys_);
  }

 private:
  std::string Resolved(const std::string& path) const {
    return path.empty() ? path : (folder_ / path).string();
  }

  const Field& object_;
  const fs::path& folder_;
  std::vector<std::string_view> keys_;
};

std::chrono::milliseconds ReadDuration(const Field& field) {
  return field.Checked(
      ParseDuration(field.is_string() ? field.String() : ToJsonLine(field.json())));
}

// The names as they are spelled in `allowed`.
auto WordsOf(std::vector<std::string_view> allowed) {
  return [allowed = std::move(allowed)](const Field& field) {
    std::vector<std::string> words;
    for (const Field& item : field.is_list() ? field.Items() : std::vector{field}) {
      words.emplace_back(allowed[item.OneOf(allowed)]);
    }
    return words;
  };
}

auto Between(int64_t low, int64_t high) {
  return [=](const Field& field) { return field.Integer(low, high); };
}

}  // namespace

int64_t MaxElements(const Suite& suite) {
  return suite.max_elements.value_or(suite.around.empty() ? kDefaultMaxElements
                                                          : kDefaultMaxElementsAround);
}

absl::StatusOr<std::chrono::milliseconds> ParseDuration(const std::string& text) {
  absl::Duration duration;
  const bool parsed =
      absl::ParseDuration(text, &duration) || absl::ParseDuration(text + "s", &duration);
  if (!parsed || duration < absl::Milliseconds(1) || duration > absl::Hours(24 * 365)) {
    return Invalid('"', text, "\" is not a time from 1ms to a year, such as 90s or 5m");
  }
  return absl::ToChronoMilliseconds(duration);
}

absl::StatusOr<Shard> ParseShard(const std::string& text) {
  Shard shard;
  const size_t slash = text.find('/');
  if (slash == std::string::npos || !absl::SimpleAtoi(text.substr(0, slash), &shard.k) ||
      !absl::SimpleAtoi(text.substr(slash + 1), &shard.n) || shard.k < 1 || shard.k > shard.n ||
      shard.n > Shard::kMost) {
    return Invalid('"', text, "\" is not K/N, such as 3/8, with K from 1 to N and N at most ",
                   Shard::kMost);
  }
  return shard;
}

void ReadSuiteSettings(const Field& object, int format, const fs::path& folder,
                       std::initializer_list<std::string_view> more_keys, Suite& suite) {
  constexpr auto kProperties = EnumNames(Property());
  SettingsReader reader(object, folder);
  reader.Set("name", suite.name, &Field::String);
  reader.Paths("corpus", suite.corpus);
  reader.Paths("around", suite.around);
  reader.Set("vary", suite.vary, &Field::Strings);
  reader.Set("max_elements", suite.max_elements, Between(1, kMaxElementsWithValues));
  reader.Set("shapes_only", suite.shapes_only, &Field::Bool);
  reader.Set("steering", suite.steering, &Field::Bool);
  reader.NameOrPath("chip", suite.chip, ".json");
  suite.chip = CurrentChipName(suite.chip, format);
  reader.NameOrPath("target", suite.target.name, ".py");
  reader.Paths("op_files", suite.target.op_files);
  // LoadInputs checks names that only a Python file can make known.
  const bool knows_ops = suite.target.op_files.empty() && !IsPythonFile(suite.target.name);
  reader.Set("ops", suite.ops, [&](const Field& field) {
    std::vector<std::string> ops;
    for (const Field& item : field.is_list() ? field.Items() : std::vector{field}) {
      const std::string name = item.String();
      const bool is_one_op =
          FindOpAsWritten(name) != nullptr || (knows_ops && !CheckOpWords({&name, 1}).ok());
      ops.emplace_back(is_one_op ? ReadOp(item).name : name);
    }
    return ops;
  });
  reader.Set("where", suite.where, [&](const Field& field) {
    std::string text = field.String();
    if (!text.empty() && knows_ops) field.Checked(ParseCondition(text));
    return text;
  });
  reader.Set("inject", suite.target.faults, &Field::Strings);
  reader.NameOrPath("python", suite.target.python, "");
  reader.Set("ttnn", suite.target.ttnn, &Field::String);
  reader.Path("ttsim", suite.target.ttsim);
  reader.Set("timeout", suite.target.timeout, ReadDuration);
  reader.Set("reset_command", suite.target.reset_command, &Field::String);
  reader.Set("properties", suite.properties, WordsOf({kProperties.begin(), kProperties.end()}));
  reader.Paths("known", suite.known, {kTtnnIssues, kNoIssues});
  std::erase_if(suite.known, [](const std::string& x) { return x.empty() || x == kNoIssues; });
  reader.Set("shrink", suite.shrink, &Field::Bool);
  reader.Set("explain", suite.explain, &Field::Bool);
  reader.Set("cases", suite.budget.cases, Between(0, kSeedLimit));
  reader.Set("time", suite.budget.time, ReadDuration);
  reader.Set("weight", suite.weight, Between(1, kMostWeight));
  reader.RefuseOtherKeys(more_keys);
}

Json ToJson(const Suite& suite) {
  const auto duration = [](const std::optional<std::chrono::milliseconds>& time) {
    return time ? Json(absl::FormatDuration(absl::FromChrono(*time))) : Json();
  };
  return {{"name", suite.name},
          {"corpus", suite.corpus},
          {"ops", suite.ops},
          {"where", suite.where},
          {"around", suite.around},
          {"vary", suite.vary},
          {"max_elements", MaxElements(suite)},
          {"shapes_only", suite.shapes_only},
          {"steering", suite.steering},
          {"chip", suite.chip},
          {"target", suite.target.name},
          {"inject", suite.target.faults},
          {"op_files", suite.target.op_files},
          {"python", suite.target.python},
          {"ttnn", suite.target.ttnn},
          {"ttsim", suite.target.ttsim},
          {"timeout", duration(suite.target.timeout)},
          {"reset_command", suite.target.reset_command},
          {"properties", suite.properties},
          {"known", suite.known},
          {"shrink", suite.shrink},
          {"explain", suite.explain},
          {"cases", suite.budget.cases ? Json(*suite.budget.cases) : Json()},
          {"time", duration(suite.budget.time)}};
}

absl::StatusOr<PropertySet> PropertiesNamed(const std::vector<std::string>& names) {
  PropertySet properties = names.empty() ? PropertySet::All() : PropertySet();
  for (const std::string& name : names) {
    const std::optional<Property> property = FromName<Property>(name);
    if (!property) return Invalid("--properties: ", NotOneOf(name, EnumNames(Property())));
    properties.Add(*property);
  }
  return properties;
}

std::string ReplayFlags(const Suite& suite) {
  return Cat(FlagsOf(suite.target), suite.properties.empty() ? "" : " --properties ",
             Join(suite.properties, ","));
}

}  // namespace tilefuzz
