#include "reports/terminal/error_table.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "core/legible.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

constexpr int kErrorsFormat = 1;

double Percent(int64_t part, int64_t whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

std::string ErrorHeading(const TargetInfo& target) {
  return Cat(Legible(Cat("Errors of ", target.name, " ", target.version)), "\n\n",
             absl::StrFormat("%-18s %-10s %6s %5s %10s %9s %9s %9s %9s\n", "op", "dtype", "terms",
                             "calls", "elements", "largest", "allowance", "unjudged", "outside"));
}

std::string ErrorRow(const MeasuredErrors& errors) {
  const auto& [op, dtype, length] = errors.kind;
  const std::string kind = absl::StrFormat("%-18s %-10s %6s %5d", Cat(op->name), Cat(dtype),
                                           length == 0 ? "" : WithCommas(length), errors.calls);
  if (errors.calls == 0) return Cat(kind, "  ", Legible(errors.obstacle), "\n");
  return absl::StrFormat("%s %10s %9.2g %8.3g%% %8.1f%% %9s\n", kind, WithCommas(errors.elements),
                         errors.largest_error, 100 * errors.allowance_used,
                         Percent(errors.unjudged, errors.elements), WithCommas(errors.outside));
}

Json ErrorsToJson(const TargetInfo& target, std::span<const MeasuredErrors> rows) {
  Json json = {{"format", kErrorsFormat},
               {"target", target.name},
               {"version", target.version},
               {"rows", Json::array()}};
  for (const MeasuredErrors& errors : rows) {
    Json row = {{"op", errors.kind.op->name},
                {"dtype", NameOf(errors.kind.dtype)},
                {"terms", errors.kind.length},
                {"calls", errors.calls},
                {"elements", errors.elements},
                {"unjudged", errors.unjudged},
                {"outside", errors.outside},
                {"largest_error", NumberToJson(errors.largest_error)},
                {"allowance_used", NumberToJson(errors.allowance_used)}};
    if (errors.calls == 0) row["obstacle"] = errors.obstacle;
    if (errors.outside > 0 && errors.worst) row["worst_case"] = ToJson(*errors.worst);
    json["rows"].push_back(std::move(row));
  }
  return json;
}

}  // namespace tilefuzz
