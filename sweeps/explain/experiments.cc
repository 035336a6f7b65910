#include "sweeps/explain/experiments.h"

#include <algorithm>
#include <map>

#include "core/tile.h"
#include "generators/edit.h"
#include "generators/simpler.h"
#include "generators/vary.h"
#include "sweeps/explain/learner.h"

namespace tilefuzz {
namespace {

// No run's seed, so that a run is an independent test of a rule.
constexpr uint64_t kSeed = uint64_t{1} << 60;
// The first rounds share this many cases. More follow, each larger, while the rule needs them.
constexpr int kFirstRounds = 6;
constexpr int64_t kCasesInFirstRounds = 1700;
// The shares of a rule's cases that may pass, and of the failures that it may miss, for it to be of
// use. A passing case inside misleads more than a failing one outside.
constexpr double kTolerablePasses = 0.05;
constexpr double kTolerableMisses = 0.1;
// Drawing gives up on a rare condition after this many attempts for each case that was wanted.
constexpr int64_t kAttemptsPerCase = 40;
constexpr int kAttemptsAtOneCase = 1000;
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
constexpr Shares kExtraRounds = {44, 30, 16, 2, 8};

// Passes are the harder to keep down, since a run steers towards odd cases.
constexpr double kLean = 1.5;
constexpr double kNegligibleShortfall = 0.25;
constexpr int kFailuresToJudgeBy = 40;

// Among the rows from `first` to before `end` that are in `of`, the share that is not in `set`.
double ShareOutside(const RowSet& set, const RowSet& of, size_t first, size_t end) {
  double all = 0;
  double outside = 0;
  for (size_t row = first; row < end; ++row) {
    all += of.Has(row) ? 1 : 0;
    outside += of.Has(row) && !set.Has(row) ? 1 : 0;
  }
  return outside / std::max(all, 1.0);
}

class Experiments {
 public:
  Experiments(const Case& failure, Trials& trials)
      : trials_(trials), table_(TermsFor(trials.op())), draw_(kSeed, 0, 0) {
    Record(failure, true, false);
  }

  void Add(const Failure& known) {
    const Result result = trials_.Judge(known.c, known.verdict);
    if (result.showing == Showing::kBug) Record(UpToStep(known.c, result.step), true, true);
  }

  // The one-at-a-time changes that tell most, for a target that can be asked little else.
  void ChangeEachFeature(int64_t cases) {
    trials_.Allow(cases);
    const Case failure = cases_[0];
    const std::vector<Knob> knobs = KnobsOf(failure);
    std::vector<std::vector<Case>> kinds(3);
    for (const Variant& variant : OtherFormats(failure)) kinds[0].push_back(variant.c);
    for (const Variant& variant : OtherCalls(failure)) kinds[1].push_back(variant.c);
    for (int i = 0; i < 4; ++i) {
      for (const Knob& knob : knobs) {
        const std::array<int64_t, 4> values = {
            knob.is_tiled_dim ? RoundUp(knob.value + 1, kTileSide) : knob.value + 1, knob.value - 1,
            knob.value + (knob.is_tiled_dim ? kTileSide : 2), 2 * knob.value + 1};
        if (values[i] >= knob.least) kinds[2].push_back(Turned(failure, knob, values[i]));
      }
    }
    for (size_t i = 0; i < std::ranges::max(kinds, {}, &std::vector<Case>::size).size(); ++i) {
      for (const std::vector<Case>& kind : kinds) {
        if (i < kind.size()) TryVaried(kind[i]);
      }
    }
  }

  // Returns how far the rule so far fell short on the new cases: 1 is just tolerable.
  double RunRound(int64_t cases, const Shares& shares) {
    const int64_t start = trials_.spent();
    int share = 0;
    // What one kind of experiment leaves unspent goes to the next.
    const auto allow = [&](int more) {
      const int64_t allowed = start + cases * (share += more) / 100 - trials_.spent();
      trials_.Allow(allowed);
      return allowed;
    };
    const size_t first_unbiased = table_.rows();
    DrawUnbiased(allow(shares.unbiased));
    const size_t first_inside = table_.rows();
    DrawInside(allow(shares.inside));
    const size_t first_beside = table_.rows();
    DrawBeside(allow(shares.beside));
    FindBoundaries(allow(shares.boundaries));
    Vary(allow(shares.variations));

    const RowSet inside = table_.Where(rule_);
    const RowSet failed = table_.failed();
    const double misses =
        ShareOutside(inside, failed, first_unbiased, first_inside) / kTolerableMisses;
    const double passes =
        ShareOutside(failed, inside, first_inside, first_beside) / kTolerablePasses;
    if (!rule_.empty()) Reweigh(passes, misses);
    rule_ = FitRule(table_, rule_, weights_);
    if (AdoptSymptoms()) rule_ = FitRule(table_, rule_, weights_);
    // Few failures say little about what a rule misses.
    const bool is_rare =
        inside != failed && failed.CountShared(table_.unbiased()) < kFailuresToJudgeBy;
    return is_rare ? 1 : std::max(passes, misses);
  }

  LearntRule Conclusion() {
    LearntRule learnt = {.condition = Text(rule_), .fits = table_.Where(rule_) == table_.failed()};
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
                                 [&](size_t row) { return ComplexityOf(cases_[row]); });
      learnt.branches.push_back({Text({branch}), cases_[simplest]});
    }
    return learnt;
  }

 private:
  std::string Text(const Rule& rule) const {
    return TextOf(rule, trials_.op().name, table_.terms());
  }

  // Where no rule is exact, leans against whichever error is the further from tolerable. With many
  // rows, it also lets a rule that is not good enough grow longer.
  void Reweigh(double passes, double misses) {
    constexpr double kStep = 1.35;
    if (std::max(passes, misses) < 0.4) return;
    weights_.pass =
        std::clamp(weights_.pass * (passes * kLean > misses ? kStep : 1 / kStep), 2.0, 16.0);
    if (trials_.spent() > kCasesInFirstRounds && std::max(passes, misses) > 0.6)
      weights_.clause /= kStep;
  }

  void Record(const Case& c, bool failed, bool unbiased) {
    const std::vector<TracedStep> traced = Trace(c);
    table_.Add({c, traced.size() - 1, traced.back()}, failed, unbiased);
    cases_.push_back(c);
  }

  // Only a case that `--where` drew counts against a rule by being refused or empty: no other such
  // case would ever be drawn for it.
  Showing Try(const Case& c, bool unbiased, bool drawn_inside) {
    const bool is_new = !trials_.WasRun(c);
    const Result result = trials_.Run(c);
    if (!is_new || result.showing == Showing::kNothing) return result.showing;
    const Case ran = UpToStep(c, result.step);
    if (result.showing == Showing::kOtherBug) {
      other_bugs_[result.signature].emplace_back(ran, unbiased);
    } else if (result.showing == Showing::kBug || drawn_inside || CouldShowBug(ran, result)) {
      Record(ran, result.showing == Showing::kBug, unbiased);
    }
    return result.showing;
  }

  bool CouldShowBug(const Case& c, const Result& result) const {
    if (result.showing == Showing::kDeclined) return trials_.declining_tells();
    return !HasEmptyTensor(c) || HasEmptyTensor(cases_[0]);
  }

  Showing TryVaried(const Case& c) {
    return !trials_.done() && trials_.IsFair(c) ? Try(c, false, false) : Showing::kNothing;
  }

  void DrawFrom(const std::string& condition, int64_t cases, bool unbiased, bool inside) {
    if (cases <= 0 || trials_.done()) return;
    const std::optional<Generator> generator =
        trials_.Drawing(condition, inside ? 2 * kAttemptsAtOneCase : kAttemptsAtOneCase / 2,
                        inside ? std::nullopt : std::optional(trials_.mix()));
    int64_t attempts = 0;
    const int64_t most_attempts = kAttemptsPerCase * cases + kAttemptsAtOneCase;
    for (; generator && cases > 0 && attempts < most_attempts && !trials_.done(); --cases) {
      const absl::StatusOr<Case> c = generator->Generate(kSeed, next_index_++, &attempts);
      if (c.ok()) Try(*c, unbiased, inside);
    }
  }

  void DrawUnbiased(int64_t cases) { DrawFrom(Text({{}}), cases, true, false); }

  void DrawInside(int64_t cases) {
    if (rule_.empty()) return;
    const int64_t each = rule_.size() > 1 ? cases / 2 / std::ssize(rule_) : 0;
    for (const Conjunction& branch : rule_) DrawFrom(Text({branch}), each, false, true);
    DrawFrom(Text(rule_), cases - each * std::ssize(rule_), false, true);
  }

  // Cases that miss a branch by one clause show whether that clause is needed, and is right.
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
    const int64_t count = std::ssize(conditions);
    const int64_t first = draw_.Between(0, count - 1);
    for (int64_t i = 0; i < count; ++i) {
      DrawFrom(conditions[(first + i) % count], CeilDiv(cases, count), false, false);
    }
  }

  // Small cases are quick to run, and their thresholds are not blurred by their other dims.
  Case Pick(const RowSet& rows) {
    const std::vector<size_t> list = rows.List();
    if (list.empty()) return cases_[0];
    const auto any = [&] { return list[draw_.Between(0, std::ssize(list) - 1)]; };
    const size_t a = any();
    const size_t b = any();
    return cases_[SizeOf(cases_[a]) <= SizeOf(cases_[b]) ? a : b];
  }

  int64_t LargestDim(const Case& c) const {
    return c.shapes_only ? kLargestHugeDim : std::min(kLargestDim, trials_.max_elements());
  }

  // Turns one knob of a failing case until it passes, and bisects to where that begins.
  void FindBoundary(const Case& c, const Knob& knob, bool upward) {
    const auto show = [&](int64_t value) { return TryVaried(Turned(c, knob, value)); };
    int64_t failing = knob.value;
    // Whole tiles more, so that a residue does not pass for a threshold.
    const int64_t far =
        RoundUp(draw_.LogBetween(kTileSide, std::max(LargestDim(c), kTileSide)), kTileSide);
    int64_t passing = upward ? failing + (knob.is_tiled_dim ? far : 3 * failing + 4) : knob.least;
    if (passing == failing || show(passing) != Showing::kNoBug) return;
    while (std::abs(passing - failing) > 1) {
      const int64_t middle = (passing + failing) / 2;
      const Showing showing = show(middle);
      if (showing != Showing::kBug && showing != Showing::kNoBug) return;
      (showing == Showing::kBug ? failing : passing) = middle;
    }
  }

  bool Leaves(const Expression& rule, const Case& c, const Knob& knob, bool upward) const {
    const int64_t far = knob.value + RoundUp(LargestDim(c), 64 * kTileSide);
    return !rule.HoldsAtEnd(Turned(c, knob, upward ? far : knob.least));
  }

  void FindBoundaries(int64_t cases) {
    const auto has_threshold = [](const Conjunction& branch) {
      return std::ranges::any_of(branch, &Clause::is_threshold);
    };
    if (!rule_.empty() && std::ranges::none_of(rule_, has_threshold)) return;
    for (int64_t i = 0; i < cases && !trials_.done(); ++i) {
      const Conjunction branch = rule_.empty() ? Conjunction() : rule_[i % rule_.size()];
      const Case c = i == 0 ? cases_[0] : Pick(table_.Where(branch) & table_.failed());
      const Expression rule = Expression::Parse(Text({branch})).value();
      for (const Knob& knob : KnobsOf(c)) {
        const bool upward = draw_.Percent(50);
        if (rule_.empty() || Leaves(rule, c, knob, upward)) FindBoundary(c, knob, upward);
      }
    }
  }

  // Most of all around the cases that the rule gets wrong, so that one such case becomes many.
  void Vary(int64_t cases) {
    for (int64_t i = 0; i < kTriesPerVariation * cases && !trials_.done(); ++i) {
      const RowSet inside = table_.Where(rule_);
      const RowSet missed = table_.failed() - inside;
      const RowSet spared = inside - table_.failed();
      const int64_t kind = draw_.Between(0, 9);
      RowSet rows = kind < 2 ? RowSet() : table_.failed();
      if (kind >= 6 && missed.Count() > 0) rows = missed;
      if (kind == 5 && spared.Count() > 0) rows = spared;
      Case c = Pick(rows);
      // Cases that differ in one thing only would share many others by chance.
      for (int64_t changes = draw_.LogBetween(1, 3); changes > 0; --changes) {
        Case varied = VaryOne(draw_, c, trials_.chip(), LargestDim(c));
        if (trials_.IsFair(varied)) c = std::move(varied);
      }
      Try(c, false, false);
    }
  }

  // Another failure is a symptom of this bug if it keeps to the rule far more than passes do.
  bool AdoptSymptoms() {
    const RowSet unbiased = table_.unbiased();
    const double usual = (table_.Where(rule_).CountShared(unbiased) + 1.0) / (unbiased.Count() + 2);
    const Expression rule = Expression::Parse(Text(rule_)).value();
    return std::erase_if(other_bugs_, [&](const auto& entry) {
             const auto& [signature, failures] = entry;
             double inside = 0;
             double all = 0;
             for (const auto& [c, is_unbiased] : failures) {
               all += is_unbiased ? 1 : 0;
               inside += is_unbiased && rule.HoldsAtEnd(c) ? 1 : 0;
             }
             if (inside / (all + 1) < std::min(0.8, 0.3 + usual)) return false;
             trials_.Adopt(signature);
             for (const auto& [c, is_unbiased] : failures) Record(c, true, is_unbiased);
             return true;
           }) > 0;
  }

  Trials& trials_;
  Table table_;
  std::vector<Case> cases_;  // One for each row.
  // By signature, and whether each was drawn unbiased.
  std::map<std::string, std::vector<std::pair<Case, bool>>> other_bugs_;
  Rule rule_;
  Weights weights_;
  Draw draw_;
  int64_t next_index_ = 0;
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
  for (int64_t cases = kCasesInFirstRounds * 3 / 4, left = end - end_of_first;
       shortfall > kNegligibleShortfall && left > 0 && !trials.stopped();
       left -= cases, cases += cases / 2) {
    shortfall = experiments.RunRound(std::min(cases, left), kExtraRounds);
  }
  return experiments.Conclusion();
}

}  // namespace tilefuzz
