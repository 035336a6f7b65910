// Prints the share of spoiled outputs that fail, for each op and length of sum.
//
//   spoiler_bench PRECISION DTYPES CASES SEED [OP...]
//   spoiler_bench ttnn bfloat16,float32 300 1
#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "properties/testing/power.h"

namespace tilefuzz {
namespace {

std::string Cell(const Catch& one) {
  return one.spoiled == 0 ? absl::StrFormat("%10s", "")
                          : absl::StrFormat("%10.1f", 100 * one.share());
}

void PrintRow(const std::string& label, const Power& power) {
  std::cout << absl::StrFormat("%-60s", label) << Cell(power.total());
  for (const Catch& one : power.by_spoil) std::cout << Cell(one);
  std::cout << absl::StrFormat("%10d\n", power.false_alarms) << std::flush;
}

int Main(const std::vector<std::string>& args) {
  SpoilerSettings settings;
  const auto precisions = BuiltInPrecisions();
  const auto named = std::ranges::find_if(
      precisions, [&](const auto& entry) { return args.size() >= 4 && entry.first == args[0]; });
  if (named == precisions.end() || !absl::SimpleAtoi(args[2], &settings.cases) ||
      !absl::SimpleAtoi(args[3], &settings.seed)) {
    std::cerr << "usage: spoiler_bench model|python|ttnn DTYPES CASES SEED [OP...]\n";
    return 2;
  }
  settings.precision = named->second;

  std::cout << absl::StrFormat("%-60s%10s", "% of spoiled outputs that fail", "all");
  for (const std::string_view name : EnumNames(Spoil())) {
    std::cout << absl::StrFormat("%10s", Cat(name));
  }
  std::cout << "    alarms\n";
  Power all;
  for (const OpSpec& op : BuiltInOps()) {
    if (args.size() > 4 && std::find(args.begin() + 4, args.end(), op.name) == args.end()) continue;
    for (const std::string& length : LengthConditions(op)) {
      settings.where = Cat(DTypeCondition(op, args[1]), " && ", length);
      const std::string label = Cat(op.name, op.sums ? ", " + length : "");
      const absl::StatusOr<Power> power = MeasurePower(op, settings);
      if (!power.ok()) {
        std::cout << label << ": " << power.status().message() << '\n';
        continue;
      }
      PrintRow(label, *power);
      all.Add(*power);
    }
  }
  PrintRow("all", all);
  return 0;
}

}  // namespace
}  // namespace tilefuzz

int main(int argc, char** argv) { return tilefuzz::Main({argv + 1, argv + argc}); }
