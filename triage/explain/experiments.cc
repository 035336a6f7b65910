#include "triage/explain/experiments.h"

#include <algorithm>

#include "core/tensor/tile.h"
#include "generators/edits/build_edits.h"
#include "generators/edits/one_change.h"
#include "generators/shrink/simpler.h"
#include "triage/explain/choose_rule.h"
#include "triage/explain/clauses.h"
#include "triage/explain/mirrors.h"

namespace tilefuzz {
namespace {

// The first rounds share this many cases. More follow, each larger, while the rule needs them.
constexpr int kFirstRounds = 6;
constexpr int64_t kCasesInFirstRounds = 1700;
constexpr int64_t kFewestCasesForChoice = 300;
constexpr int64_t kMostCasesForChoice = 2400;
constexpr int kTriesPerVariation = 8;
constexpr int64_t kLargestDim = 5000;
constexpr int64_t kLargestHugeDim = int64_t{1} << 22;

// In percent of a round.
struct Shares {
  int unbiased;
  int inside;
  int beside;
  int boundaries;
  int variations;
};
constexpr Shares kFirstRound = {50, 0, 0, 10, 40};
constexpr Shares kLaterRounds = {27, 27, 14, 12, 20};
constexpr Shares kExtraRounds = {48, 26, 16, 2, 8};
// All that an exact rule can lack is a rare branch.
constexpr Shares kRoundsAfterExactRule = {80, 4, 8, 2, 6};

// A run steers towards odd cases, so it meets more passes inside a rule than the experiments do.
constexpr double kExtraWeightOfPasses = 1.5;
constexpr double kNegligibleShortfall = 0.25;
constexpr int kFailuresToJudgeBy = 80;

class Experiments {
 public:
  Experiments(const Case& failure, Trials& trials)
      : trials_(trials),
        log_(failure, trials),
        table_(log_.table()),
        draw_(kExperimentSeed, 0, 0) {}

  void Add(const Failure& known) { log_.Add(known); }

  // The most informative single changes. A slow target has the budget for little else.
  void ChangeEachFeature(int64_t cases) {
    trials_.Allow(cases);
    const Case failure = log_.CaseOf(0);
    std::vector<std::vector<Edit>> kinds = {OtherFormats(failure), OtherCalls(failure), {}};
    for (int i = 0; i < 4; ++i) {
      for (const NumberField& number : NumberFieldsOf(failure)) {
        const std::array<int64_t, 4> values = {
            number.is_h_or_w ? RoundUp(number.value + 1, kTileSide) : number.value + 1,
            number.value - 1, number.value + (number.is_h_or_w ? kTileSide : 2),
            2 * number.value + 1};
        if (values[i] >= number.least) kinds[2].push_back(SetNumber(number, values[i]));
      }
    }
    for (size_t i = 0; i < std::ranges::max(kinds, {}, &std::vector<Edit>::size).size(); ++i) {
      for (const std::vector<Edit>& kind : kinds) {
        if (i < kind.size()) log_.TryVaried(Apply(failure, kind[i]));
      }
    }
  }

  // Returns how far the rule so far fell short on the new cases: 1 is just tolerable.
  double RunRound(int64_t cases, const Shares& shares) {
    ++rounds_;
    const int64_t start = trials_.spent();
    int share = 0;
    // What one kind of experiment leaves unspent goes to the next.
    const auto allow = [&](int more) {
      const int64_t allowed = start + cases * (share += more) / 100 - trials_.spent();
      trials_.Allow(allowed);
      return allowed;
    };
    const size_t first = table_.rows();
    DrawUnbiased(allow(shares.unbiased));
    const double misses =
        ShareOutside(table_.Where(rule_), table_.failed() & table_.RowsFrom(first)) /
        kTolerableMisses;
    const double passes = DrawInside(allow(shares.inside)) / kTolerablePasses;
    DrawBeside(allow(shares.beside));
    FindBoundaries(allow(shares.boundaries));
    Vary(allow(shares.variations));

    if (!rule_.empty()) Reweigh(passes, misses);
    rule_ = FitRule(table_, rule_, weights_);
    if (log_.AdoptSymptoms(rule_)) rule_ = FitRule(table_, rule_, weights_);
    // Few failures say little about what a rule misses.
    const bool is_rare = table_.failed().CountShared(table_.unbiased()) < kFailuresToJudgeBy;
    return is_rare ? 1 : std::max(passes, misses);
  }

  bool IsExact() { return table_.Where(rule_) == table_.failed(); }

  // The fitted rule of a table with exceptions has clauses that fit them by chance.
  void ChooseFinalRule(int64_t cases) {
    if (IsExact()) return;
    trials_.Allow(cases);
    rule_ = cases < kFewestCasesForChoice || trials_.stopped()
                ? ShortRule(table_, rule_)
                : ChooseRule(log_, rule_, weights_, cases);
  }

  LearntRule Conclusion() {
    LearntRule learnt = {.condition = Text(rule_), .fits = IsExact()};
    for (const Conjunction& branch : rule_) {
      // A case that shows this branch alone, if there is one.
      Rule others = rule_;
      std::erase(others, branch);
      const RowSet failed = table_.Where(branch) & table_.failed();
      const RowSet alone = failed - table_.Where(others);
      const size_t simplest =
          learnt.branches.empty()
              ? 0
              : std::ranges::min((alone.Count() > 0 ? alone : failed).List(), {},
                                 [&](size_t row) { return ComplexityOf(log_.CaseOf(row)); });
      learnt.branches.push_back({Text({branch}), log_.CaseOf(simplest)});
    }
    return learnt;
  }

 private:
  std::string Text(const Rule& rule) const { return log_.Text(rule); }
  bool is_extra() const { return rounds_ > kFirstRounds; }

  // Where no rule is exact, raises the weight of the error that is further from tolerable. With
  // many rows, it also lets a rule that is not good enough grow longer.
  void Reweigh(double passes, double misses) {
    constexpr double kStep = 1.35;
    // If nothing inside passes, the failures outside are not noise, and are worth a branch.
    if (is_extra() && passes < 0.1 && !IsExact()) weights_.clause /= 2;
    if (std::max(passes, misses) < 0.4) return;
    weights_.pass = std::clamp(
        weights_.pass * (passes * kExtraWeightOfPasses > misses ? kStep : 1 / kStep), 2.0, 16.0);
    if (is_extra() && std::max(passes, misses) > 0.6) weights_.clause /= kStep;
  }

  void DrawUnbiased(int64_t cases) {
    CaseMix mix = trials_.mix();
    // A bug that was met in a huge case may also have small ones, of which a run has far more.
    if (is_extra()) mix.huge_percent = std::min(mix.huge_percent, 2 * CaseMix().huge_percent);
    // Under the clauses that all failures meet, a rare bug is more common, and its forms keep their
    // proportions.
    const int64_t within_common = is_extra() && !IsExact() ? cases * 3 / 5 : 0;
    log_.DrawUnbiased(cases - within_common, mix);
    if (within_common > 0) log_.DrawUnbiased(within_common, mix, CommonClauses(table_));
  }

  // Returns the share of the whole rule's cases that passed.
  double DrawInside(int64_t cases) {
    if (rule_.empty()) return 0;
    const int64_t each = rule_.size() > 1 ? cases / 3 / std::ssize(rule_) : 0;
    for (const Conjunction& branch : rule_) log_.DrawInside({branch}, each);
    return log_.DrawInside(rule_, cases - each * std::ssize(rule_));
  }

  // Cases that miss a branch by one clause show whether that clause is needed, and is right. Those
  // in a mirror image of it show whether the same mistake was made twice.
  void DrawBeside(int64_t cases) {
    std::vector<std::string> conditions;
    for (const Conjunction& branch : rule_) {
      for (const Clause& clause : branch) {
        Conjunction rest = branch;
        std::erase(rest, clause);
        // What a long branch misses may differ from it in more than one way.
        if (rest.size() > 2) rest.erase(rest.begin() + draw_.Between(0, std::ssize(rest) - 1));
        conditions.push_back(Cat(Text({rest}), " && !(", TextOf(clause, table_.terms()), ")"));
      }
    }
    for (const Conjunction& mirror : MirrorsOf(rule_, table_.terms())) {
      conditions.push_back(Cat(Text({mirror}), " && !(", Text(rule_), ")"));
    }
    const int64_t count = std::ssize(conditions);
    const int64_t first = draw_.Between(0, count - 1);
    for (int64_t i = 0; i < count; ++i) {
      log_.DrawWhere(conditions[(first + i) % count], CeilDiv(cases, count));
    }
  }

  // Small cases are quick to run, and their thresholds are not blurred by their other dims.
  Case Pick(const RowSet& rows) {
    const std::vector<size_t> list = rows.List();
    if (list.empty()) return log_.CaseOf(0);
    const auto any = [&] { return list[draw_.Between(0, std::ssize(list) - 1)]; };
    const size_t a = any();
    const size_t b = any();
    return log_.CaseOf(SizeOf(log_.CaseOf(a)) <= SizeOf(log_.CaseOf(b)) ? a : b);
  }

  int64_t LargestDim(const Case& c) const {
    return c.shapes_only ? kLargestHugeDim : std::min(kLargestDim, trials_.max_elements());
  }

  // Changes one number in a failing case until it passes, and bisects to where that begins.
  void FindBoundary(const Case& c, const NumberField& number, bool upward) {
    const auto show = [&](int64_t value) {
      return log_.TryVaried(Apply(c, SetNumber(number, value)));
    };
    int64_t failing = number.value;
    // Whole tiles more, so that a residue does not pass for a threshold.
    const int64_t far =
        RoundUp(draw_.LogBetween(kTileSide, std::max(LargestDim(c), kTileSide)), kTileSide);
    int64_t passing = upward ? failing + (number.is_h_or_w ? far : 3 * failing + 4) : number.least;
    if (passing == failing || show(passing) != TrialOutcome::kNoBug) return;
    while (std::abs(passing - failing) > 1) {
      const int64_t middle = (passing + failing) / 2;
      const TrialOutcome outcome = show(middle);
      if (outcome != TrialOutcome::kBug && outcome != TrialOutcome::kNoBug) return;
      (outcome == TrialOutcome::kBug ? failing : passing) = middle;
    }
  }

  bool Leaves(const Expression& rule, const Case& c, const NumberField& number, bool upward) const {
    const int64_t far = number.value + RoundUp(LargestDim(c), 64 * kTileSide);
    return !HoldsAtEnd(rule, Apply(c, SetNumber(number, upward ? far : number.least)));
  }

  void FindBoundaries(int64_t cases) {
    const auto has_threshold = [](const Conjunction& branch) {
      return std::ranges::any_of(branch, &Clause::is_threshold);
    };
    if (!rule_.empty() && std::ranges::none_of(rule_, has_threshold)) return;
    for (int64_t i = 0; i < cases && !trials_.done(); ++i) {
      const Conjunction branch = rule_.empty() ? Conjunction() : rule_[i % rule_.size()];
      const Case c = i == 0 ? log_.CaseOf(0) : Pick(table_.Where(branch) & table_.failed());
      const Expression rule = ParseCondition(Text({branch})).value();
      for (const NumberField& number : NumberFieldsOf(c)) {
        const bool upward = draw_.Percent(50);
        if (rule_.empty() || Leaves(rule, c, number, upward)) FindBoundary(c, number, upward);
      }
    }
  }

  // Most of all around the cases that the rule gets wrong, so that one such case becomes many.
  void Vary(int64_t cases) {
    for (int64_t i = 0; i < kTriesPerVariation * cases && !trials_.done(); ++i) {
      const RowSet inside = table_.Where(rule_);
      const RowSet missed = table_.failed() - inside;
      const RowSet passed_inside = inside - table_.failed();
      const int64_t kind = draw_.Between(0, 9);
      RowSet rows = kind < 2 ? RowSet() : table_.failed();
      if (kind >= 6 && missed.Count() > 0) rows = missed;
      if (kind == 5 && passed_inside.Count() > 0) rows = passed_inside;
      Case c = Pick(rows);
      // Cases that differ in one thing only would share many others by chance.
      for (int64_t changes = draw_.LogBetween(1, 3); changes > 0; --changes) {
        Case varied = Apply(c, DrawOneChange(draw_, c, trials_.chip(), LargestDim(c)));
        if (trials_.IsWorthRunning(varied)) c = std::move(varied);
      }
      log_.TryVaried(c);
    }
  }

  Trials& trials_;
  ExperimentLog log_;
  Table& table_;
  Rule rule_;
  Weights weights_;
  Draw draw_;
  int rounds_ = 0;
};

}  // namespace

LearntRule LearnRule(const Case& failure, std::span<const Failure> also_failing, Trials& trials,
                     int64_t budget) {
  const int64_t start = trials.spent();
  const int64_t end = start + budget;
  Experiments experiments(failure, trials);
  for (const Failure& known : also_failing) experiments.Add(known);
  experiments.ChangeEachFeature(budget * 2 / 5);
  const int rounds = static_cast<int>(std::clamp<int64_t>(budget / 6, 1, kFirstRounds));
  const int64_t end_of_first = std::min(end, start + kCasesInFirstRounds);
  const auto next_size = [&](int round) {
    return (end_of_first - trials.spent()) / (rounds - round);
  };
  double shortfall = experiments.RunRound(next_size(0), kFirstRound);
  for (int round = 1; round < rounds && !trials.stopped(); ++round) {
    shortfall = experiments.RunRound(next_size(round), kLaterRounds);
  }
  const int64_t for_choice = std::min((end - end_of_first) / 3, kMostCasesForChoice);
  for (int64_t cases = kCasesInFirstRounds * 3 / 4, left = end - end_of_first - for_choice;
       shortfall > kNegligibleShortfall && left > 0 && !trials.stopped();
       left -= cases, cases += cases / 2) {
    shortfall = experiments.RunRound(std::min(cases, left),
                                     experiments.IsExact() ? kRoundsAfterExactRule : kExtraRounds);
  }
  experiments.ChooseFinalRule(for_choice);
  return experiments.Conclusion();
}

}  // namespace tilefuzz
