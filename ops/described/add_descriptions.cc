#include "ops/described/add_descriptions.h"

#include <algorithm>
#include <iostream>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "core/legible.h"
#include "ops/described/read_description.h"
#include "ops/described/to_spec.h"

namespace tilefuzz {
namespace {

using described::Config;
using described::Op;
using described::Origin;
using described::Source;

constexpr size_t kMostOps = 2048;
constexpr size_t kMostConfigsOfOp = 64;

// A shipped description is never saved.
Origin OriginOf(const Field& description, Source source = Source::kSavedCase) {
  if (source == Source::kShipped) return {.source = source};
  Json json = description.json();
  if (json.is_object()) json.erase("file");
  return {ToJsonLine(json), description["file"].StringOr(""), source};
}

Json ToJson(const Origin& origin) {
  Json json = Json::parse(origin.json);
  if (!origin.file.empty()) json["file"] = origin.file;
  return json;
}

void WarnIfChanged(const std::string& name, const Origin& saved, const Origin& used) {
  static std::mutex mutex;
  static std::set<std::string> warned;
  const std::lock_guard lock(mutex);
  if (saved.json == used.json || !warned.insert(name).second) return;
  std::cerr << Legible(Cat("tilefuzz: warning: ", name, " was saved with another description than ",
                           "the one from ", used.file.empty() ? "an earlier case" : used.file,
                           ", which is used\n"));
}

// A field that several configs have under one keyword is one argument.
absl::Status AddConfigArguments(OpSpec& op, const Config& config) {
  std::vector<ArgSpec> args = {{config.type_key, ArgKind::kWord, {}, 0, {config.text.type}}};
  std::ranges::transform(config.text.arguments, std::back_inserter(args), described::ToArgSpec);
  if (std::ranges::count(op.args, config.text.keyword, &ArgSpec::name) > 0)
    return Invalid(op.name, " already has an argument named ", config.text.keyword);
  for (ArgSpec& arg : args) {
    arg.fallback = kMayBeAbsent;
    const auto shared = std::ranges::find(op.args, arg.name, &ArgSpec::name);
    if (shared == op.args.end()) {
      op.args.push_back(arg);
      continue;
    }
    if (shared->kind != arg.kind || shared->length != arg.length)
      return Invalid(arg.name, " has another type in another config of ", op.name);
    for (const std::string_view word : arg.words) {
      if (std::ranges::count(shared->words, word) == 0) shared->words.push_back(word);
    }
  }
  return absl::OkStatus();
}

absl::Status SetConfigs(OpSpec& op, std::vector<std::shared_ptr<const Config>> configs) {
  if (configs.size() > kMostConfigsOfOp)
    return Invalid(op.name, " is over the limit of ", kMostConfigsOfOp, " configs");
  std::erase_if(op.args, [](const ArgSpec& arg) { return !ConfigKeywordOf(arg.name).empty(); });
  op.configs = std::move(configs);
  for (const auto& config : op.configs) RETURN_IF_ERROR(AddConfigArguments(op, *config));
  return absl::OkStatus();
}

// Whether a description takes the place of the one of that name which is in use.
absl::StatusOr<bool> Replaces(const std::string& name, const Origin& added, const Origin& used) {
  if (used.source == Source::kShipped) return true;
  const bool added_from_file = added.source == Source::kOpFile;
  if (added_from_file && used.source == Source::kOpFile) {
    if (added.json == used.json && added.file == used.file) return false;
    return Invalid(name, " is already described, in ", used.file);
  }
  WarnIfChanged(name, added_from_file ? used : added, added_from_file ? added : used);
  return added_from_file;
}

absl::StatusOr<OpSpec> ReadOp(const Field& description, const Origin& origin,
                              std::optional<described::PythonCode> code) {
  ASSIGN_OR_RETURN(Op op, described::ParseOp(described::ReadOpDescription(description)));
  op.origin = origin;
  op.code = std::move(code);
  OpSpec spec = described::ToSpec(std::make_shared<const Op>(std::move(op)));
  spec.shipped = origin.source == Source::kShipped;
  return spec;
}

absl::Status AddOp(std::vector<OpSpec>& ops, const Field& description, Source source,
                   std::optional<described::PythonCode> code) {
  const std::string name = description["name"].String();
  const Origin origin = OriginOf(description, source);
  auto place = std::ranges::find(ops, name, &OpSpec::name);
  if (place != ops.end()) {
    if (place->built_in) return Invalid(name, " is a built-in op; give yours another name");
    ASSIGN_OR_RETURN(const bool replaces, Replaces(name, origin, place->description->origin));
    if (!replaces) return absl::OkStatus();
  } else if (ops.size() == kMostOps) {
    return Invalid("that is over the limit of ", kMostOps, " ops");
  }
  ASSIGN_OR_RETURN(OpSpec spec, ReadOp(description, origin, std::move(code)));
  if (place == ops.end()) place = ops.emplace(place);
  // The shipped configs were written for the shipped description.
  std::erase_if(place->configs, [](const auto& config) { return config->shipped(); });
  RETURN_IF_ERROR(SetConfigs(spec, place->configs));
  *place = std::move(spec);
  return absl::OkStatus();
}

bool FieldsAgree(const Config& a, const Config& b) {
  return std::ranges::all_of(a.text.arguments, [&](const described::ArgumentDescription& field) {
    const auto other =
        std::ranges::find(b.text.arguments, field.name, &described::ArgumentDescription::name);
    return other == b.text.arguments.end() ||
           (other->kind == field.kind && other->length == field.length);
  });
}

std::shared_ptr<const Config> ReadConfig(const Field& description, Source source) {
  Config config = {described::ReadConfigDescription(description), OriginOf(description, source)};
  config.type_key = ConfigTypeKey(config.text.keyword);
  return std::make_shared<const Config>(std::move(config));
}

absl::Status AddConfigTo(std::vector<OpSpec>& ops, const Field& description, Source source) {
  const std::shared_ptr<const Config> config = ReadConfig(description, source);
  const auto op = std::ranges::find(ops, config->text.op, &OpSpec::name);
  return op == ops.end() ? Invalid(NoSuchOp(config->text.op)) : AddConfig(*op, config);
}

// Nearly every saved description is of something in use, and then the list of ops stays as it is.
bool IsOpInUse(const Field& description) {
  const OpSpec* op = FindOp(description["name"].String());
  if (op == nullptr || op->built_in || op->shipped) return false;
  WarnIfChanged(std::string(op->name), OriginOf(description), op->description->origin);
  return true;
}

bool IsConfigInUse(const Field& description) {
  const OpSpec* op = FindOp(description["op"].String());
  if (op == nullptr) return false;
  const described::ConfigDescription saved = described::ReadConfigDescription(description);
  return std::ranges::any_of(op->configs, [&](const std::shared_ptr<const Config>& used) {
    if (used->shipped() || used->text.keyword != saved.keyword || used->text.type != saved.type)
      return false;
    WarnIfChanged(Cat(saved.type, " of ", op->name), OriginOf(description), used->origin);
    return true;
  });
}

void AddOnce(Json& descriptions, const char* key, const Origin& origin) {
  if (origin.source == Source::kShipped) return;
  Json& list = descriptions[key];
  Json json = ToJson(origin);
  if (std::find(list.begin(), list.end(), json) == list.end()) list.push_back(std::move(json));
}

}  // namespace

absl::Status AddDescribedOp(std::vector<OpSpec>& ops, const Field& description,
                            described::PythonCode code) {
  return AddOp(ops, description, Source::kOpFile, std::move(code));
}

absl::Status AddConfig(std::vector<OpSpec>& ops, const Field& description) {
  return AddConfigTo(ops, description, Source::kOpFile);
}

absl::StatusOr<OpSpec> ReadShippedOp(const Field& description, described::PythonCode code) {
  return ReadOp(description, OriginOf(description, Source::kShipped), std::move(code));
}

std::shared_ptr<const Config> ReadShippedConfig(const Field& description) {
  return ReadConfig(description, Source::kShipped);
}

absl::Status AddConfig(OpSpec& op, const std::shared_ptr<const Config>& config) {
  std::vector<std::shared_ptr<const Config>> configs = op.configs;
  auto place = std::ranges::find_if(configs, [&](const std::shared_ptr<const Config>& other) {
    return other->text.keyword == config->text.keyword && other->text.type == config->text.type;
  });
  if (place == configs.end()) {
    place = configs.emplace(place);
  } else {
    ASSIGN_OR_RETURN(const bool replaces, Replaces(Cat(config->text.type, " of ", op.name),
                                                   config->origin, (*place)->origin));
    if (!replaces) return absl::OkStatus();
  }
  *place = config;
  // Where a user's config has the keyword of a shipped one, its fields may have other types.
  std::erase_if(configs, [&](const std::shared_ptr<const Config>& other) {
    return !config->shipped() && other->shipped() && other->text.keyword == config->text.keyword &&
           !FieldsAgree(*config, *other);
  });
  return SetConfigs(op, std::move(configs));
}

void AddSavedDescriptions(const Field& field) {
  static const Json none = Json::array();
  field.AllowKeys({"ops", "configs"});
  const std::vector<Field> saved_ops = field["ops"].Or(none).Items();
  const std::vector<Field> configs = field["configs"].Or(none).Items();
  if (std::ranges::all_of(saved_ops, IsOpInUse) && std::ranges::all_of(configs, IsConfigInUse))
    return;
  const auto require = [](const Field& description, const absl::Status& added) {
    if (!added.ok()) description.Fail(MessageOf(added));
  };
  require(field, ChangeOps([&](std::vector<OpSpec>& ops) {
            for (const Field& op : saved_ops)
              require(op, AddOp(ops, op, Source::kSavedCase, std::nullopt));
            for (const Field& config : configs)
              require(config, AddConfigTo(ops, config, Source::kSavedCase));
            return absl::OkStatus();
          }));
}

const Config* FindConfig(const OpSpec& op, const Args& args, std::string_view keyword) {
  for (const auto& config : op.configs) {
    if (config->text.keyword == keyword && args.Has(config->type_key) &&
        args.Value(config->type_key) == ArgValue(config->text.type)) {
      return config.get();
    }
  }
  return nullptr;
}

Json DescriptionsUsedBy(const Case& c) {
  Json json = Json::object();
  for (const Step& step : c.steps) {
    const OpSpec& op = *FindOp(step.op);
    if (!op.built_in) AddOnce(json, "ops", op.description->origin);
    for (const auto& config : op.configs) {
      if (FindConfig(op, step.args, config->text.keyword) == config.get())
        AddOnce(json, "configs", config->origin);
    }
  }
  return json;
}

Json AllDescriptions() {
  Json json = Json::object();
  for (const OpSpec& op : AllOps()) {
    if (!op.built_in) AddOnce(json, "ops", op.description->origin);
    for (const auto& config : op.configs) AddOnce(json, "configs", config->origin);
  }
  return json;
}

}  // namespace tilefuzz
