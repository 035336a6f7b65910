#include "reports/terminal/baseline_changes.h"

#include <algorithm>
#include <array>

#include "core/legible.h"
#include "properties/stable_words.h"
#include "reports/terminal/terminal.h"
#include "reports/wording.h"

namespace tilefuzz {
namespace {

constexpr std::array<std::string_view, EnumNames(BaselineChange()).size() - 1> kHeadings = {
    "Broke",
    "Now refused",
    "Output changed",
    "No longer checked",
    "Fixed",
    "Now accepted",
    "Still not passing, but differently"};

// {field, old value, new value} for each of dtype, layout and memory that changed.
std::vector<std::array<std::string, 3>> OutputChanges(const Replayed& result) {
  const Behaviour::Output& was = result.record->behaviour.output.value();
  const Behaviour::Output is = BehaviourOf(result.verdict).output.value();
  std::vector<std::array<std::string, 3>> changes;
  const auto compare = [&](const char* name, const auto& before, const auto& now) {
    if (before != now) changes.push_back({name, Cat(before), Cat(now)});
  };
  compare("dtype", was.dtype, is.dtype);
  compare("layout", was.layout, is.layout);
  compare("memory", was.memory, is.memory);
  return changes;
}

std::string GroupKey(const Replayed& result) {
  if (result.change != BaselineChange::kOutputChanged) {
    return Cat(DescribeChange(result), result.record->behaviour.message,
               StableWords(result.verdict.message));
  }
  std::string names;
  for (const auto& change : OutputChanges(result)) names += change[0];
  return names;
}

std::string DescribeChangedCase(const Replayed& result) {
  const Behaviour& before = result.record->behaviour;
  return Cat(DescribeCalls(result.c), "was ", DescribeChange(result),
             result.verdict.message.empty() ? "" : ": ", result.verdict.message,
             before.message.empty() ? "" : "\nearlier message (normalised): ", before.message);
}

}  // namespace

std::string DescribeChange(const Replayed& result) {
  const Behaviour& before = result.record->behaviour;
  const Behaviour now = BehaviourOf(result.verdict);
  if (result.change == BaselineChange::kNotChecked && now.outcome == Outcome::kPass) {
    return "checked further than this target allows";
  }
  if (result.change != BaselineChange::kOutputChanged) {
    return Cat(before.property ? Cat("failing ", *before.property) : Cat(before), ", and now ",
               now);
  }
  std::vector<std::string> parts;
  for (const auto& [name, was, is] : OutputChanges(result)) {
    parts.push_back(Cat(name, " ", was, ", and now ", is));
  }
  return Join(parts, "; ");
}

void BaselineChanges::Add(const Replayed& result) {
  ++cases_;
  const BaselineRecord& record = *result.record;
  if (!record.target.empty()) target_ = Cat(record.target, " ", record.version);
  if (result.change == BaselineChange::kNone) return;
  Group& group = groups_[result.change][{result.c.steps[result.verdict.step].op, GroupKey(result)}];
  const Complexity complexity = ComplexityOf(result.c);
  if (++group.cases > 1 && group.complexity <= complexity) return;
  group.complexity = complexity;
  group.smallest =
      Cat("The smallest is ", result.c.name, ":\n", Indented(DescribeChangedCase(result)));
}

std::string BaselineChanges::Describe(const TargetInfo& now) const {
  if (cases_ == 0) return "";
  std::string text =
      Legible(Cat("Baseline: ", Counted(cases_, "case"), target_.empty() ? "" : " on ", target_,
                  "\nNow: ", now.name, " ", now.version, "\n"));
  for (const auto& [change, groups] : groups_) {
    std::vector<std::pair<int64_t, std::string>> entries;
    int64_t cases = 0;
    for (const auto& [key, group] : groups) {
      cases += group.cases;
      entries.emplace_back(
          -group.cases, Cat(key.first, ": ", Counted(group.cases, "case"), ". ", group.smallest));
    }
    std::ranges::sort(entries);
    text += Cat("\n", kHeadings[static_cast<size_t>(change)], ": ", Counted(cases, "case"), "\n");
    for (const auto& [order, entry] : entries) text += Indented(entry);
  }
  return text + (groups_.empty() ? "Nothing has changed\n" : "\n");
}

}  // namespace tilefuzz
