#include "reports/html/html_view.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "absl/strings/str_format.h"
#include "features/tensor_features.h"
#include "reports/html/calls_view.h"
#include "reports/html/tensor_svg.h"
#include "reports/value_table.h"
#include "reports/wording.h"
#include "sweeps/state/inconclusive.h"

namespace tilefuzz {
namespace {

// Limits that keep the page usable when a run has thousands of findings.
constexpr size_t kMaxOpenFindings = 10;
constexpr size_t kMaxFindingsWithPictures = 100;
constexpr size_t kMaxInputsDrawn = 2;
constexpr size_t kMaxMembersShown = 100;
constexpr size_t kMaxPairsShown = 300;

// Room for the numbers of rows and columns.
constexpr double kMarginsAcross = 64;
constexpr double kMarginsDown = 26;

template <typename Range, typename View>
Json Each(const Range& items, View view, size_t most = std::numeric_limits<size_t>::max()) {
  Json list = Json::array();
  for (const auto& item : items) {
    if (list.size() < most) list.push_back(view(item));
  }
  return list;
}

std::string LeftOut(size_t count, size_t most) {
  return count > most ? WithCommas(static_cast<int64_t>(count - most)) : "";
}

void AddPicture(const WrongMap& map, Json& pictures) {
  const std::optional<TensorDrawing> drawing = DrawingOf(map);
  if (!drawing) return;
  const auto label = [](const TensorDrawing::Label& at) {
    return Json{{"x", at.x}, {"y", at.y}, {"text", at.text}};
  };
  pictures.push_back({{"tensor", Clipped(map.tensor, kMaxLineBytes)},
                      {"spec", Clipped(ToString(map.spec), kMaxLineBytes)},
                      {"wrong_count", map.count == 0 ? ""
                                                     : Cat(WithCommas(map.count), " of ",
                                                           WithCommas(map.spec.shape.elements()))},
                      {"grain", map.grain == 1 ? "" : Cat(map.grain)},
                      {"window", drawing->window},
                      {"width", drawing->width},
                      {"height", drawing->height},
                      {"outer_width", drawing->width + kMarginsAcross},
                      {"outer_height", drawing->height + kMarginsDown},
                      {"data", drawing->data},
                      {"wrong", drawing->wrong},
                      {"element_borders", drawing->element_borders},
                      {"tile_borders", drawing->tile_borders},
                      {"shard_borders", drawing->shard_borders},
                      {"rows", Each(drawing->rows, label)},
                      {"columns", Each(drawing->columns, label)},
                      {"holders", Each(drawing->holders, label)}});
}

// The first inputs of the failing step, and then the tensor that was wrong.
Json PicturesOf(const Failure& failure) {
  const auto& [c, verdict] = failure;
  Json pictures = Json::array();
  for (const Input& tensor : c.tensors) {
    if (std::ranges::count(c.steps[verdict.step].inputs, tensor.name) == 0) continue;
    if (pictures.size() == kMaxInputsDrawn ||
        (verdict.wrong && verdict.wrong->tensor == tensor.name))
      continue;
    WrongMap plain = {tensor.name, tensor.spec};
    plain.spec.memory = WithShardShape(tensor.spec.memory, tensor.spec.shape);
    AddPicture(plain, pictures);
  }
  if (verdict.wrong) AddPicture(*verdict.wrong, pictures);
  return pictures;
}

Json MembersOf(const Finding& finding) {
  if (finding.members.size() < 2) return false;
  const auto view = [&](const Finding::Member& member) {
    return Json{{"op", FailingOp(member.best)},
                {"property", NameOf(*member.best.verdict.property)},
                {"count", WithCommas(member.count)},
                {"message", Clipped(member.best.verdict.message, kMaxLineBytes)},
                {"path", finding.path_of(member)}};
  };
  return {{"ways", finding.members.size()},
          {"ops", Join(finding.ops())},
          {"list", Each(finding.members, view, kMaxMembersShown)},
          {"left_out", LeftOut(finding.members.size(), kMaxMembersShown)}};
}

Json BranchesOf(const Finding& finding) {
  if (!finding.rule || finding.rule->branches.size() < 2) return false;
  return Each(finding.rule->branches, [](const Explanation::Branch& branch) {
    return Json{{"condition", Clipped(branch.condition, kMaxBlockBytes)},
                {"call", Clipped(ToString(branch.shrunk), kMaxBlockBytes)}};
  });
}

Json FindingView(const RunReport& run, const Finding& finding) {
  const FindingText text = TextOf(run, finding);
  const size_t position = &finding - run.findings.data();
  const Json pictures =
      position < kMaxFindingsWithPictures ? PicturesOf(finding.best) : Json::array();
  return {{"id", Clipped(finding.id, kMaxLineBytes)},
          {"number", position + 1},
          {"status", NameOf(finding.status)},
          {"open", finding.status == FindingStatus::kNew && position < kMaxOpenFindings},
          {"title", text.title},
          {"harm", NameOf(finding.harm())},
          {"failures", WithCommas(finding.count)},
          {"why_unusual", text.why_unusual},
          {"earlier_releases", text.earlier_releases},
          {"property_summary", SummaryOf(*finding.best.verdict.property)},
          {"occurrence", text.occurrence},
          {"target", text.target},
          {"call", text.call},
          {"message", text.message},
          {"real_size",
           finding.at_real_size
               ? Json{{"calls", Clipped(DescribeCalls(finding.at_real_size->c), kMaxBlockBytes)},
                      {"source", Clipped(finding.at_real_size->c.source, kMaxBlockBytes)},
                      {"path", finding.real_size_path()}}
               : Json(false)},
          {"rule", text.rule},
          {"evidence", text.evidence},
          {"branches", BranchesOf(finding)},
          {"workaround", text.workaround},
          {"caveat", text.caveat},
          {"replay", text.replay},
          {"link", text.link},
          {"is_web_link", IsWebLink(text.link)},
          {"members", MembersOf(finding)},
          {"has_pictures", !pictures.empty()},
          {"pictures", pictures}};
}

// A failure takes precedence over passes, and a pass over refusals.
std::string_view CellClass(const Coverage::Counts& counts, bool can_be_valid) {
  const int64_t passed = CountOf(counts, CallResult::kPassed);
  if (const int64_t failed = CountOf(counts, CallResult::kFailed); failed > 0) {
    return failed > passed ? "failed mostly" : "failed";
  }
  if (passed > 0) return "passed";
  if (CountOf(counts, CallResult::kPlanned) > 0) return "planned";
  if (CountOf(counts, CallResult::kRefused) > 0) return "refused";
  return can_be_valid ? "untried" : "undefined";
}

Json MatrixRow(const Coverage& coverage, const std::string& op) {
  Json cells = Json::array();
  for (const Aspect& aspect : MatrixAspects()) {
    for (size_t i = 0; i < aspect.traits.size(); ++i) {
      const Coverage::Counts counts = coverage.CountsOf(op, aspect.traits[i]);
      cells.push_back(
          {{"css_class", CellClass(counts, OpTakes(op, aspect.traits[i]))},
           {"first", i == 0},
           {"hint", Cat(aspect.name, " ", aspect.labels[i], ": ", DescribeFates(counts))}});
    }
  }
  const Coverage::Counts counts = coverage.CountsOf(op);
  const int64_t failed = CountOf(counts, CallResult::kFailed);
  return {{"op", op},
          {"calls", WithCommas(std::reduce(counts.begin(), counts.end()))},
          {"failures", failed == 0 ? "" : WithCommas(failed)},
          {"cells", std::move(cells)}};
}

Json ValuesView(const TargetCoverage& coverage) {
  const std::vector<ValueRow> rows = ValueRowsOf(coverage);
  if (rows.empty()) return false;
  const auto view = [](const ValueRow& row) {
    return Json{{"op", row.op},
                {"valid", WithCommas(row.valid)},
                {"accepted", WithCommas(row.accepted)},
                {"passed", WithCommas(row.passed)},
                {"unchecked", row.UncheckedPercent()},
                {"stopped_by", row.WhyNonePassed()}};
  };
  return {{"op_count", rows.size()},
          {"passed_count", std::ssize(rows) - std::ranges::count(rows, 0, &ValueRow::passed)},
          {"list", Each(rows, view)}};
}

Json CoverageView(const TargetCoverage& coverage) {
  std::vector<std::string> ops = coverage.ops;
  std::ranges::stable_partition(ops, [&](const std::string& op) {
    return CountOf(coverage.tally.coverage.CountsOf(op), CallResult::kFailed) > 0;
  });
  const auto variant = [](const auto& entry) {
    return Json{{"name", Clipped(entry.first, kMaxLineBytes)}, {"cases", WithCommas(entry.second)}};
  };
  const PairReport& pairs = coverage.pairs;
  const Json variants = {{"ran_count", coverage.tally.variants.size()},
                         {"ran", Each(coverage.tally.variants, variant)},
                         {"idle_count", coverage.idle_variants.size()},
                         {"idle", coverage.idle_variants}};
  return {
      {"target", coverage.target},
      {"matrix",
       Each(ops, [&](const std::string& op) { return MatrixRow(coverage.tally.coverage, op); })},
      {"values", ValuesView(coverage)},
      {"pairs", DescribePairs(coverage)},
      {"pairs_checked", pairs.checked},
      {"pairs_in_all", pairs.checked + std::ssize(pairs.never_reached)},
      {"has_missed_pairs", !pairs.never_reached.empty()},
      {"missed_pairs", Each(pairs.never_reached, std::identity(), kMaxPairsShown)},
      {"left_out", LeftOut(pairs.never_reached.size(), kMaxPairsShown)},
      {"variants", coverage.tally.variants.empty() ? Json(false) : variants}};
}

Json OutcomesOf(const Tally& tally) {
  return Each(EnumNames(Outcome()), [&](std::string_view name) {
    const int64_t count = tally.count(*FromName<Outcome>(name));
    return Json{{"outcome", name}, {"count", WithCommas(count)}, {"none", count == 0}};
  });
}

Json SuiteView(const SuiteState& suite) {
  return {{"name", Clipped(suite.settings.name, kMaxLineBytes)},
          {"target", TargetOf(suite)},
          {"where", Clipped(suite.settings.where, kMaxBlockBytes)},
          {"cases", WithCommas(suite.tally.cases)},
          {"outcomes", OutcomesOf(suite.tally)}};
}

Json MissesOf(const RunState& state) {
  Json misses = Json::array();
  for (const SuiteState& suite : state.suites) {
    for (const UnexpectedCase& miss : suite.misses) {
      misses.push_back({{"name", Clipped(miss.name, kMaxLineBytes)},
                        {"reason", Clipped(miss.reason, kMaxLineBytes)}});
    }
  }
  return misses.empty() ? Json(false) : Json{{"list", misses}};
}

std::string_view HeaderColour(const RunState& state) {
  if (FailsTheGate(state)) return "red";
  return InconclusiveReasons(state).empty() ? "green" : "amber";
}

}  // namespace

Json HtmlViewOf(const RunReport& run) {
  const RunState& state = run.state;
  const Tally total = state.Total();
  const std::vector<std::string> cautions = WarningsOf(state);
  const auto aspect = [](const Aspect& of) {
    return Json{{"name", of.name}, {"span", of.labels.size()}, {"labels", of.labels}};
  };
  return {{"headline", HeadlineOf(run)},
          {"colour", HeaderColour(state)},
          {"release", state.release},
          {"seed", Cat(state.seed)},
          {"cases", WithCommas(total.cases)},
          {"seconds", absl::StrFormat("%.1f", total.seconds)},
          {"outcomes", OutcomesOf(total)},
          {"on_model", std::ranges::count(state.suites, "model", &SuiteState::target) > 0},
          {"cautions", cautions},
          {"caution_count", cautions.empty() ? "" : Counted(std::ssize(cautions), "limit")},
          {"is_inconclusive", !InconclusiveReasons(state).empty()},
          {"network", CallsViewOf(run)},
          {"misses", MissesOf(state)},
          {"has_findings", !run.findings.empty()},
          {"findings",
           Each(run.findings, [&](const Finding& finding) { return FindingView(run, finding); })},
          {"suites", Each(state.suites, SuiteView)},
          {"aspects", Each(MatrixAspects(), aspect)},
          {"coverage", Each(CoverageByTarget(state), CoverageView)}};
}

}  // namespace tilefuzz
