#include "ops/shipped/shipped_ops.h"

#include "absl/strings/str_split.h"
#include "ops/described/add_descriptions.h"

namespace tilefuzz {
namespace {

constexpr char kDescriptions[] = {
#include "shipped_descriptions.inc"
};

absl::Status AddLine(std::vector<OpSpec>& ops, const Field& line,
                     const ReferenceOfOp& reference_of) {
  if (line.Has("config")) return AddShippedConfig(ops, line["config"], line["ops"].Items());
  return AddShippedOp(ops, line["op"],
                      {reference_of(line["op"]["name"].String()), line["reference"].String(),
                       line["call"].StringOr("")});
}

}  // namespace

absl::Status AddShippedOps(const ReferenceOfOp& reference_of) {
  return ChangeOps([&](std::vector<OpSpec>& ops) {
    const std::vector<std::string> lines = absl::StrSplit(kDescriptions, '\n', absl::SkipEmpty());
    ops.reserve(ops.size() + lines.size());
    for (const std::string& text : lines) {
      const auto added = ReadJson(
          text, [&](const Field& line) { return std::optional(AddLine(ops, line, reference_of)); });
      RETURN_IF_ERROR(
          Within(text.substr(0, text.find(',')), added.ok() ? added->value() : added.status()));
    }
    return absl::OkStatus();
  });
}

}  // namespace tilefuzz
