#include "ops/shipped/shipped_ops.h"

#include <atomic>
#include <stdexcept>

#include "absl/strings/str_split.h"
#include "ops/described/add_descriptions.h"
#include "ops/shipped/references.h"

namespace tilefuzz {
namespace {

constexpr char kDescriptions[] = {
#include "shipped_descriptions.inc"
};

std::atomic<PythonReferences> python_references = nullptr;

decltype(described::PythonCode::evaluate) ReferenceOf(const std::string& op) {
  return [op](const Call& call, std::span<const described::InputValues> inputs,
              described::Floats floats) -> absl::StatusOr<std::vector<described::OutputValues>> {
    if (HasReferenceInCpp(op)) return RunReferenceInCpp(op, call, inputs);
    const PythonReferences references = python_references;
    if (references == nullptr)
      return absl::InternalError(Cat("the reference of ", op, " needs Python"));
    return references(op, call, inputs, floats);
  };
}

absl::Status AddLine(std::vector<OpSpec>& ops, const Field& line) {
  if (line.Has("config")) return AddShippedConfig(ops, line["config"], line["ops"].Items());
  return AddShippedOp(ops, line["op"],
                      {ReferenceOf(line["op"]["name"].String()), line["reference"].String(),
                       line["call"].StringOr("")});
}

}  // namespace

void AddShippedOps(std::vector<OpSpec>& ops) {
  const std::vector<std::string> lines = absl::StrSplit(kDescriptions, '\n', absl::SkipEmpty());
  ops.reserve(ops.size() + lines.size());
  for (const std::string& text : lines) {
    const auto read =
        ReadJson(text, [&](const Field& line) { return std::optional(AddLine(ops, line)); });
    const absl::Status added = read.ok() ? read->value() : read.status();
    if (!added.ok())
      throw std::logic_error(Cat(text.substr(0, text.find(',')), ": ", MessageOf(added)));
  }
}

void SetPythonReferences(PythonReferences references) { python_references = references; }

}  // namespace tilefuzz
