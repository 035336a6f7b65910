#include "ops/shipped/shipped_ops.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>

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

// The generator writes the keys in a fixed order, with no spaces.
constexpr std::string_view kOpStart = R"({"op":{"name":")";

std::vector<std::string_view> LinesThatStartWith(std::string_view start) {
  std::vector<std::string_view> lines;
  for (std::string_view rest(kDescriptions, sizeof kDescriptions - 1); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (line.starts_with(start)) lines.push_back(line);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return lines;
}

// What comes with tilefuzz is tested, so an error in it is a bug.
void RequireOfLine(std::string_view line, const absl::Status& status) {
  if (!status.ok())
    throw std::logic_error(Cat(line.substr(0, line.find(',')), ": ", MessageOf(status)));
}

struct ShippedConfig {
  std::string_view line;
  std::shared_ptr<const described::Config> config;
  std::vector<std::string> ops;
};

std::vector<ShippedConfig> ReadShippedConfigs() {
  std::vector<ShippedConfig> configs;
  for (const std::string_view line : LinesThatStartWith(R"({"config":)")) {
    RequireOfLine(
        line, VisitJson(line, [&](const Field& root) {
          configs.push_back({line, ReadShippedConfig(root["config"]), root["ops"].Strings()});
        }));
  }
  return configs;
}

}  // namespace

std::vector<ShippedOp> ShippedOp::All() {
  std::vector<ShippedOp> ops;
  for (const std::string_view line : LinesThatStartWith(kOpStart)) ops.push_back(ShippedOp(line));
  return ops;
}

std::string_view ShippedOp::name() const {
  return line_.substr(kOpStart.size(), line_.find('"', kOpStart.size()) - kOpStart.size());
}

OpSpec ShippedOp::Read() const {
  OpSpec spec;
  RequireOfLine(line_, VisitJson(line_, [&](const Field& root) {
                  spec = root.Checked(ReadShippedOp(
                      root["op"], {ReferenceOf(std::string(name())), root["reference"].String(),
                                   root["call"].StringOr("")}));
                }));
  return spec;
}

void AddShippedConfigs(OpSpec& op) {
  static const std::vector<ShippedConfig>& configs = *new auto(ReadShippedConfigs());
  for (const auto& [line, config, ops] : configs) {
    if (std::ranges::count(ops, op.name) > 0) RequireOfLine(line, AddConfig(op, config));
  }
}

void SetPythonReferences(PythonReferences references) { python_references = references; }

}  // namespace tilefuzz
