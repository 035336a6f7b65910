#include "core/tensor/precision_json.h"

#include <cmath>

namespace tilefuzz {
namespace {

constexpr std::string_view kTtnnPrecision[] = {
#include "ttnn_precision.inc"
};

double ReadError(const Field& field) {
  const double error = field.Number();
  if (!std::isfinite(error) || error < 0) field.Fail("must be finite and not negative");
  return error;
}

int ReadCount(const Field& field) { return static_cast<int>(field.Integer(0, 1 << 24)); }

Precision::Approximation ReadApproximation(const Field& field) {
  const std::vector<Field> pair = field.Items(2, 2);
  return {ReadError(pair[0]), ReadError(pair[1])};
}

template <typename T>
std::optional<T> IfPresent(const Field& field, T (*read)(const Field&)) {
  return field.present() ? std::optional(read(field)) : std::nullopt;
}

}  // namespace

Precision::Override ReadOverride(const Field& field) {
  field.AllowKeys({"ops", "when", "arithmetic", "product", "accumulation", "float32_movement",
                   "output_steps", "terms_per_rounding", "approximation"});
  return {.ops = field["ops"].Strings(),
          .when = field["when"].StringOr(""),
          .arithmetic = IfPresent(field["arithmetic"], ReadError),
          .product = IfPresent(field["product"], ReadError),
          .accumulation = IfPresent(field["accumulation"], ReadError),
          .float32_movement = IfPresent(field["float32_movement"], ReadError),
          .output_steps = IfPresent(field["output_steps"], ReadCount),
          .terms_per_rounding = IfPresent(field["terms_per_rounding"], ReadCount),
          .approximation = IfPresent(field["approximation"], ReadApproximation)};
}

Precision ReadPrecision(const Field& field) {
  Precision precision = {
      .arithmetic = ReadError(field["arithmetic"]),
      .product = ReadError(field["product"]),
      .accumulation = ReadError(field["accumulation"]),
      .float32_movement = ReadError(field["float32_movement"]),
      .output_steps = ReadCount(field["output_steps"]),
      .special_values = field["special_values"].Bool(),
      .terms_per_rounding = IfPresent(field["terms_per_rounding"], ReadCount).value_or(0)};
  for (const auto& [op, errors] : field["approximations"].Members()) {
    precision.approximations[op] = ReadApproximation(errors);
  }
  if (field.Has("overrides")) {
    for (const Field& row : field["overrides"].Items()) {
      if (row["ops"].Strings().empty()) row["ops"].Fail("must name an op");
      precision.overrides.push_back(ReadOverride(row));
    }
  }
  return precision;
}

const Precision& TtnnPrecision() {
  static const Precision precision = ReadJson(kTtnnPrecision[0], ReadPrecision).value();
  return precision;
}

}  // namespace tilefuzz
