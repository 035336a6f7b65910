// Reads the configs of a TTNN call from the way that they were printed.
#include <algorithm>
#include <charconv>

#include "core/case/limits.h"
#include "corpus/import/lowering.h"
#include "features/configs.h"

namespace tilefuzz::importing {
namespace {

// The first `count` whole numbers, as in "8-4" and "(x=8,y=4)".
std::optional<Dims> LeadingNumbers(std::string_view text, int count) {
  Dims numbers;
  while (numbers.size() < count) {
    text.remove_prefix(std::min(text.size(), text.find_first_of("0123456789")));
    int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || number > kMaxDim) return std::nullopt;
    text.remove_prefix(end - text.data());
    numbers.push_back(number);
  }
  return numbers;
}

std::optional<ArgValue> ReadField(std::string_view text, std::string_view key,
                                  const described::ArgumentDescription& field) {
  const std::string word = WordAfter(text, key);
  if (word == "none" || word == "null" || word == "nullopt") return std::nullopt;
  if (field.kind == ArgKind::kBool && !word.empty()) return word == "1" || word == "true";
  for (const std::string& choice : field.words) {
    if (Lowered(choice) == word) return choice;
  }
  // A set of cores is printed without the name of its one field.
  const bool is_one_rectangle = key == "core_ranges" && !LeadingNumbers(text, field.length + 1);
  const std::optional<Dims> numbers =
      LeadingNumbers(is_one_rectangle ? text : TextAfter(text, key), std::max(field.length, 1));
  if (!numbers || (field.kind != ArgKind::kList && field.kind != ArgKind::kInt))
    return std::nullopt;
  return field.kind == ArgKind::kList ? ArgValue(*numbers) : ArgValue((*numbers)[0]);
}

// TTNN prints a compute kernel config without the name of the chip.
std::string_view MarkerOf(const described::Config& config) {
  constexpr std::string_view kCompute = "ComputeKernelConfig";
  return config.text.type.ends_with(kCompute) ? kCompute : config.text.type;
}

void ReadFields(const described::Config& config, std::string_view text, Draft& draft) {
  Args& args = draft.built().steps.back().args;
  const std::string& keyword = config.text.keyword;
  for (const described::ArgumentDescription& field : config.text.arguments) {
    const std::optional<ArgValue> value =
        ReadField(text, field.name.substr(keyword.size() + 1), field);
    if (!value) continue;
    args.Set(field.name, *value);
    args.Set(config.type_key, config.text.type);
  }
  if (!args.Has(config.type_key) && !args.Has("shard_layout"))
    draft.NoteDifference(Cat("without ", keyword));
}

}  // namespace

void ReadConfigs(Draft& draft) {
  const OpSpec& op = *FindOp(draft.built().steps.back().op);
  for (const std::string_view keyword : ConfigKeywordsOf(op)) {
    std::vector<const described::Config*> classes;
    for (const auto& config : op.configs) {
      if (config->text.keyword == keyword) classes.push_back(config.get());
    }
    const described::Config* found = nullptr;
    const std::string* text = nullptr;
    for (const described::Config* config : classes) {
      const auto* printed = draft.FindText(keyword, MarkerOf(*config)).If<std::string>();
      if (printed == nullptr) continue;
      text = printed;
      if (classes.size() == 1 || text->find(MarkerOf(*config)) != std::string::npos) found = config;
    }
    if (found != nullptr) {
      ReadFields(*found, *text, draft);
    } else if (draft.Get(Draft::kByNameOnly, {keyword}).present() || text != nullptr) {
      draft.NoteDifference(Cat("without ", keyword));
    }
    if (text == nullptr || op.name.ends_with("_with_activation")) continue;
    for (const char* key : {"fused_activation", "activation"}) {
      const std::string word = WordAfter(*text, key);
      if (!word.empty() && word != "none" && word != "null" && word != "nullopt")
        draft.NoteDifference(Cat("without the activation in its ", keyword));
    }
  }
}

}  // namespace tilefuzz::importing
