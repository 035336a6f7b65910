#include "sweeps/tally/coverage.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/count.h"
#include "ops/spec/call.h"

namespace tilefuzz {
namespace {

constexpr size_t kMostPairsInSummary = 100;
constexpr std::array<std::string_view, 4> kAspectsWithGaps = {"layout", "strategy", "orientation",
                                                              "dtype"};

CaseCoverage::Entry EntryOf(const StepView& step, const Verdict& verdict, bool with_values) {
  CaseCoverage::Entry entry = {TraitsOf(step)};
  const bool ended_here = static_cast<int>(step.index) == verdict.step;
  if (ended_here && verdict.failed()) {
    entry.result = CallResult::kFailed;
    entry.checked = verdict.property != Property::kRefusesInvalid && step.traced.inferred.ok();
  } else if (ended_here && verdict.outcome != Outcome::kPass) {
    entry.result = CallResult::kRefused;
  } else {
    const bool unjudged = std::ranges::any_of(verdict.compared, [&](const ComparedOutput& output) {
      return output.step == static_cast<int>(step.index) && output.undetermined == output.elements;
    });
    const bool has_values = with_values && !unjudged && step.traced.call.shape(0).elements() > 0;
    entry.result = has_values ? CallResult::kPassed : CallResult::kPlanned;
    entry.checked = !unjudged && !verdict.checked.empty();
  }
  return entry;
}

void AddCounts(Coverage::Counts& total, const Coverage::Counts& more) {
  for (size_t result = 0; result < total.size(); ++result) AddTo(total[result], more[result]);
}

bool IsOp(Trait trait) { return TraitNames()[trait].starts_with("op == "); }

}  // namespace

CaseCoverage CaseCoverageOf(const Case& c, const Verdict& verdict, bool with_values) {
  CaseCoverage coverage = {.with_values = with_values};
  if (verdict.outcome == Outcome::kError) return coverage;
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t i = 0; i < traced.size() && static_cast<int>(i) <= verdict.step; ++i) {
    coverage.calls.push_back(EntryOf({c, i, traced[i]}, verdict, with_values));
  }
  return coverage;
}

void Coverage::Add(const CaseCoverage& coverage) {
  for (const CaseCoverage::Entry& call : coverage.calls) {
    if (call.checked) (coverage.with_values ? with_values_ : without_values_).Add(call.traits);
    auto& row = matrix_[call.traits[0]];
    for (const Trait trait : call.traits) {
      if (trait < kMatrixTraits) ++row[trait][static_cast<size_t>(call.result)];
    }
  }
}

void Coverage::Merge(const Coverage& other) {
  with_values_.Merge(other.with_values_);
  without_values_.Merge(other.without_values_);
  for (const auto& [op, row] : other.matrix_) {
    for (size_t trait = 0; trait < kMatrixTraits; ++trait)
      AddCounts(matrix_[op][trait], row[trait]);
  }
}

Coverage::Counts Coverage::CountsOf(std::string_view op, Trait trait) const {
  const std::optional<Trait> op_trait = TraitOfOp(op);
  return op_trait && matrix_.contains(*op_trait) ? matrix_.at(*op_trait).at(trait) : Counts();
}

// Every call has exactly one rank.
Coverage::Counts Coverage::CountsOf(std::string_view op) const {
  Counts total = {};
  for (const Trait rank : MatrixAspects()[0].traits) AddCounts(total, CountsOf(op, rank));
  return total;
}

std::vector<std::string> Coverage::Gaps(const std::vector<std::string>& ops) const {
  const CallResult passed = with_values() ? CallResult::kPassed : CallResult::kPlanned;
  std::vector<std::string> gaps;
  for (const std::string& op : ops) {
    for (const std::string_view name : kAspectsWithGaps) {
      const Aspect& aspect = *std::ranges::find(MatrixAspects(), name, &Aspect::name);
      for (size_t i = 0; i < aspect.traits.size(); ++i) {
        const Trait trait = aspect.traits[i];
        if (CountOf(CountsOf(op, trait), passed) == 0 && OpTakes(op, trait))
          gaps.push_back(Cat(op, ": ", name, " ", aspect.labels[i]));
      }
    }
  }
  return gaps;
}

Json ToJson(const Coverage& coverage) {
  Json calls = Json::object();
  for (const auto& [op, row] : coverage.matrix_) calls[TraitNames()[op]] = row;
  return {{"pairs_with_values", ToJson(coverage.with_values_)},
          {"pairs_without_values", ToJson(coverage.without_values_)},
          {"fates", EnumNames(CallResult())},
          {"columns", std::vector(TraitNames().begin(), TraitNames().begin() + kMatrixTraits)},
          {"calls", std::move(calls)}};
}

Coverage ReadCoverage(const Field& field) {
  field.AllowKeys({"pairs_with_values", "pairs_without_values", "fates", "columns", "calls"});
  Coverage coverage;
  coverage.with_values_ = ReadPairSet(field["pairs_with_values"]);
  coverage.without_values_ = ReadPairSet(field["pairs_without_values"]);
  std::vector<CallResult> fates;
  for (const Field& result : field["fates"].Items()) fates.push_back(result.Enum<CallResult>());
  std::vector<std::optional<Trait>> columns;
  for (const Field& name : field["columns"].Items()) columns.push_back(FindTrait(name.String()));

  for (const auto& [name, row] : field["calls"].Members()) {
    const std::optional<Trait> op = FindTrait(name);
    const std::vector<Field> cells = row.Items(columns.size(), columns.size());
    for (size_t i = 0; i < cells.size(); ++i) {
      Coverage::Counts counts = {};
      const std::vector<Field> numbers = cells[i].Items(fates.size(), fates.size());
      for (size_t j = 0; j < fates.size(); ++j)
        counts[static_cast<size_t>(fates[j])] = numbers[j].Count();
      if (op && columns[i] && *columns[i] < kMatrixTraits)
        coverage.matrix_[*op][*columns[i]] = counts;
    }
  }
  return coverage;
}

bool OpTakes(std::string_view op, Trait trait) {
  const std::optional<Trait> op_trait = TraitOfOp(op);
  if (!op_trait) return false;
  if (ReachablePairs().HasAny(*op_trait)) return ReachablePairs().Has(*op_trait, trait);
  // That list has only the built-in ops. A description limits the dtypes.
  constexpr std::string_view kOfDType = "dtype == ";
  const std::string& name = TraitNames()[trait];
  const std::optional<DType> dtype =
      name.starts_with(kOfDType) ? FromName<DType>(name.substr(kOfDType.size())) : std::nullopt;
  return !dtype || DTypeFits(FindOp(op)->input(0).dtypes, *dtype, *dtype);
}

PairReport ReportPairs(const Coverage& coverage, const std::vector<std::string>& ops) {
  const PairSet& reachable = ReachablePairs();
  const PairSet& checked = coverage.checked();
  Traits wanted;
  for (const std::string& op : ops) {
    if (const std::optional<Trait> trait = TraitOfOp(op)) wanted.push_back(*trait);
  }
  PairReport report = {checked.size()};
  std::vector<std::string> without_op;
  for (auto [a, b] : reachable.List()) {
    if (IsOp(b)) std::swap(a, b);
    const auto can_have_both = [&, a = a, b = b](Trait op) {
      return (op == a || reachable.Has(op, a)) && reachable.Has(op, b);
    };
    if (checked.Has(a, b) || std::ranges::none_of(wanted, can_have_both)) continue;
    (IsOp(a) ? report.never_reached : without_op)
        .push_back(Cat(TraitNames()[a], " && ", TraitNames()[b]));
  }
  std::ranges::move(without_op, std::back_inserter(report.never_reached));
  return report;
}

Json SummariseCoverage(const Coverage& coverage, const std::vector<std::string>& ops) {
  PairReport report = ReportPairs(coverage, ops);
  const size_t missed = report.never_reached.size();
  report.never_reached.resize(std::min(missed, kMostPairsInSummary));
  return {{"with_values", coverage.with_values()},
          {"pairs_checked", report.checked},
          {"pairs_never_reached", missed},
          {"never_reached", report.never_reached}};
}

}  // namespace tilefuzz
