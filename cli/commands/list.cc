// tilefuzz list
#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "core/json.h"
#include "device_model/fault_catalogue.h"
#include "features/features.h"
#include "properties/verdict.h"

namespace tilefuzz::cli {
namespace {

// Each row has a name and a summary, which are what the text form shows.
Json Ops() {
  Json rows;
  for (const OpSpec& op : AllOps()) {
    Json row = {{"name", op.name},
                {"summary", op.summary},
                {"family", op.family},
                {"inputs", Json::array()},
                {"args", Json::array()}};
    for (const InputSpec& input : op.inputs) row["inputs"].push_back(input.name);
    for (const ArgSpec& arg : op.args) row["args"].push_back(arg.name);
    rows.push_back(row);
  }
  return rows;
}

Json AllFaults() {
  Json rows;
  for (const FaultEntry& fault : kFaultCatalogue) {
    rows.push_back(
        {{"name", fault.name}, {"summary", fault.mistake}, {"class", NameOf(fault.fault_class)}});
  }
  return rows;
}

Json Chips() {
  Json rows;
  std::vector<Chip> chips(BuiltInChips().begin(), BuiltInChips().end());
  chips.push_back(LoadChip("blackhole_p150_13x10").value());  // As it is with older firmware.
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

Json Properties() {
  Json rows;
  for (const std::string_view name : EnumNames(Property())) {
    rows.push_back({{"name", name}, {"summary", SummaryOf(*FromName<Property>(name))}});
  }
  return rows;
}

Json Features() {
  Json rows;
  for (const FeatureEntry& feature : ListFeatures()) {
    rows.push_back({{"name", feature.name}, {"summary", feature.summary}});
  }
  return rows;
}

}  // namespace

absl::StatusOr<ExitStatus> List(const Options& options) {
  constexpr std::array<std::string_view, 5> kTopics = {"ops", "faults", "chips", "properties",
                                                       "features"};
  constexpr std::array kRows = {Ops, AllFaults, Chips, Properties, Features};
  const auto topic = std::ranges::find(kTopics, options.topic);
  if (topic == kTopics.end()) return Invalid("list: ", NotOneOf(options.topic, kTopics));
  const Json rows = kRows[topic - kTopics.begin()]();
  if (options.json) {
    std::cout << ToJsonDocument(rows);
    return ExitStatus::kClean;
  }
  size_t width = 0;
  for (const Json& row : rows) width = std::max(width, row["name"].get<std::string>().size());
  for (const Json& row : rows) {
    std::string name = row["name"];
    name.resize(width + 2, ' ');
    std::cout << name << row["summary"].get<std::string>() << '\n';
  }
  return ExitStatus::kClean;
}

}  // namespace tilefuzz::cli
