#include "reports/terminal/listing.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/legible.h"
#include "device_model/fault_catalogue.h"
#include "features/features.h"
#include "ops/plan/device_op.h"
#include "ops/spec/op_patterns.h"
#include "properties/verdict.h"

namespace tilefuzz {
namespace {

Json OpRows() {
  Json rows;
  for (const OpSpec& op : AllOps()) {
    Json row = {{"name", op.name},         {"summary", op.summary},   {"family", op.family},
                {"built_in", op.built_in}, {"inputs", Json::array()}, {"args", Json::array()}};
    if (PlainFormOf(op) != op.name) row["form_of"] = PlainFormOf(op);
    for (const InputSpec& input : op.inputs) row["inputs"].push_back(input.name);
    for (const ArgSpec& arg : op.args) row["args"].push_back(arg.name);
    rows.push_back(row);
  }
  return rows;
}

Json FaultRows() {
  Json rows;
  for (const FaultEntry& fault : kFaultCatalogue) {
    rows.push_back(
        {{"name", fault.name}, {"summary", fault.mistake}, {"class", NameOf(fault.fault_class)}});
  }
  return rows;
}

Json ChipRows() {
  Json rows;
  std::vector<Chip> chips(BuiltInChips().begin(), BuiltInChips().end());
  chips.push_back(LoadChip("blackhole_p150_13x10").value());  // With older firmware.
  for (const Chip& chip : chips) {
    rows.push_back(
        {{"name", chip.name},
         {"summary",
          Cat(chip.columns, "x", chip.rows, " cores with ", WithCommas(chip.l1.usable_bytes()),
              " usable bytes of L1 each, and ", chip.dram.banks, " DRAM banks")},
         {"grid", {chip.columns, chip.rows}}});
  }
  return rows;
}

Json PropertyRows() {
  Json rows;
  for (const std::string_view name : EnumNames(Property())) {
    rows.push_back({{"name", name}, {"summary", SummaryOf(*FromName<Property>(name))}});
  }
  return rows;
}

Json FeatureRows() {
  Json rows;
  for (const FeatureEntry& feature : ListFeatures()) {
    rows.push_back({{"name", feature.name}, {"summary", feature.summary}});
  }
  return rows;
}

// With no target, the model's ops and the user's own.
bool IsListed(const OpSpec& op, const TargetInfo* target) {
  if (target != nullptr) return std::ranges::count(target->ops, op.name) > 0;
  return !op.shipped || std::ranges::any_of(DeviceFamilies(), [&](const DeviceFamily& family) {
    return std::ranges::count(family.ops, op.name, &DeviceOp::name) > 0;
  });
}

std::string HintAtTargets(size_t listed) {
  return Cat("\nTTNN has ", AllOps().size() - listed,
             " more ops and forms of ops; add --target ttnn-dry\n");
}

std::string DescribeLeftOut(const TargetInfo& target) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [op, reason] : target.left_out) by_reason[reason].push_back(op);
  std::string text = by_reason.empty() ? "" : Cat("\nNot fuzzed on ", target.name, ":\n");
  for (const auto& [reason, ops] : by_reason) text += Cat("  ", reason, ": ", Join(ops), "\n");
  return text;
}

// Those that are not the defaults.
Json SettingRows(const Suite& project) {
  Json rows = Json::array();
  const Json defaults = ToJson(Suite());
  const Json settings = ToJson(project);
  for (const auto& [name, value] : settings.items()) {
    if (value != defaults[name])
      rows.push_back({{"name", name}, {"summary", ToJsonLine(value)}, {"value", value}});
  }
  return rows;
}

}  // namespace

absl::StatusOr<std::string> Listing(std::string_view topic, bool as_json, const TargetInfo* target,
                                    const Suite& project) {
  constexpr std::array<std::string_view, 6> kTopics = {"ops",        "faults",   "chips",
                                                       "properties", "features", "settings"};
  constexpr std::array kRows = {OpRows, FaultRows, ChipRows, PropertyRows, FeatureRows};
  const auto found = std::ranges::find(kTopics, topic);
  if (found == kTopics.end()) return Invalid("list: ", NotOneOf(topic, kTopics));
  Json rows = topic == "settings" ? SettingRows(project) : kRows[found - kTopics.begin()]();
  if (topic == "ops") {
    std::erase_if(rows.get_ref<Json::array_t&>(), [&](const Json& row) {
      return !IsListed(*FindOp(row["name"].get<std::string>()), target);
    });
  }
  if (as_json) return ToJsonDocument(rows);
  size_t width = 0;
  for (const Json& row : rows) width = std::max(width, row["name"].get<std::string>().size());
  std::string text;
  for (const Json& row : rows) {
    std::string name = row["name"];
    name.resize(width + 2, ' ');
    text += Cat(name, row["summary"].get<std::string>(), "\n");
  }
  if (topic == "ops")
    text += target != nullptr ? DescribeLeftOut(*target) : HintAtTargets(rows.size());
  return Legible(text);
}

}  // namespace tilefuzz
