#include "properties/verdict.h"

#include "properties/stable_words.h"

namespace tilefuzz {

std::string_view SummaryOf(Property property) {
  constexpr auto kSummaries = std::to_array<std::string_view>(
      {"The target's process survives", "No call hangs",
       "An invalid call is refused, not carried out",
       "A call that leaves the op free to split its work does not run out of L1",
       "A valid call in the target's domain is not refused; outside it, there is no internal error",
       "An input comes back from the device as quantised",
       "The logical shape and rank are the reference's",
       "The output's padded shape and shards are valid, and are as the step asked",
       "No access is out of bounds or misaligned, no input changes, every output page is written",
       "Every element lies in the reference's interval",
       "The result does not change with what the inputs' padding holds",
       "The result is the same with a warm program cache as with a cold one",
       "The result does not change with what a preallocated output held",
       "Where no reference judges it, the result agrees with that from DRAM and in the other "
       "layout",
       "Where no reference judges it, the result agrees with that of the call without configs"});
  static_assert(kSummaries.size() == EnumNames(Property()).size());
  return kSummaries[static_cast<size_t>(property)];
}

std::vector<std::string_view> PropertySet::Names() const {
  std::vector<std::string_view> names;
  for (const std::string_view name : EnumNames(Property())) {
    if (Has(*FromName<Property>(name))) names.push_back(name);
  }
  return names;
}

void Verdict::CountCompared(int64_t elements, int64_t undetermined) {
  compared.push_back({step, elements, undetermined});
  judged_elements += elements;
  undetermined_elements += undetermined;
}

bool Verdict::checked_an_op() const {
  if (outcome == Outcome::kRefused) return checked.Has(Property::kRefusesInvalid);
  return (outcome == Outcome::kPass || failed()) && !checked.empty();
}

std::string Verdict::FullMessage() const {
  return detail.empty() ? message : Cat(message, "\n", detail);
}

std::string Signature(const Verdict& verdict) {
  if (!verdict.failed()) return "";
  return Cat(*verdict.property, "|", verdict.stage, "|", StableWords(verdict.message));
}

std::optional<std::string> MissedExpectation(const Case& c, const Verdict& verdict) {
  const Expectation& expect = c.expect;
  if (verdict.failed()) return Cat(*verdict.property, " broke");
  if (verdict.outcome == Outcome::kError) return "the case could not be checked";
  if (verdict.lacks_op && expect.outcome)
    return "the target lacks an op, so the case could not be checked";
  if (verdict.beyond_target) {
    if (expect.outcome != Outcome::kPass || verdict.outcome == Outcome::kPass) return std::nullopt;
    return Cat("expected pass, got ", verdict.outcome, " (outside the target's domain)");
  }
  if (expect.outcome && *expect.outcome != verdict.outcome) {
    return Cat("expected ", *expect.outcome, ", got ", verdict.outcome);
  }
  if (verdict.outcome != Outcome::kPass || !verdict.output) return std::nullopt;
  const Description& output = *verdict.output;
  if (expect.shape && output.shape && *expect.shape != *output.shape) {
    return Cat("expected shape ", *expect.shape, ", got ", *output.shape);
  }
  if (expect.padded_shape && output.placement &&
      *expect.padded_shape != output.placement->padded_shape) {
    return Cat("expected padded shape ", *expect.padded_shape, ", got ",
               output.placement->padded_shape);
  }
  return std::nullopt;
}

}  // namespace tilefuzz
