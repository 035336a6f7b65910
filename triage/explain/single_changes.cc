#include "triage/explain/single_changes.h"

#include <algorithm>
#include <limits>
#include <map>

#include "core/arithmetic.h"
#include "core/tensor/tile.h"
#include "generators/edits/build_edits.h"
#include "generators/edits/one_change.h"

namespace tilefuzz {
namespace {

// A multiple of every usual modulus, so that a residue does not pass for a threshold.
constexpr int64_t kFarStep = 12 * kTileSide;

double ReadAtEnd(const Term& term, const Case& c) {
  const std::vector<TracedStep> traced = Trace(c);
  return ReadTerm(term, {c, traced.size() - 1, traced.back()});
}

// That of the plainest term that follows the change.
std::string NameInTerms(const Case& c, const SetField& set, std::span<const Term> terms) {
  if (set.field.part != Part::kShape || !set.field.entry) return NameOf(c, set.field);
  const Case changed = Apply(c, {set});
  const auto from = static_cast<double>(Get<int64_t>(c, set.field));
  const auto to = static_cast<double>(std::get<int64_t>(set.value));
  const std::string plain = NameOf(c, set.field);
  const auto follows = [&](const Term& term) {
    return (term.is_ops_own || term.expression.text() == plain) && ReadAtEnd(term, c) == from &&
           ReadAtEnd(term, changed) == to;
  };
  const auto term = std::ranges::find_if(terms, follows);
  if (term != terms.end()) return term->expression.text();
  const bool has_sides = std::ranges::count(terms, "w", &Term::feature) > 0;
  return has_sides ? plain
                   : Cat(plain.substr(0, plain.find('.') + 1), "shape[", *set.field.entry, "]");
}

// What the edit changes: "layout", "rank".
std::string SubjectOf(const Case& c, const Edit& edit, std::span<const Term> terms) {
  if (const auto* set = std::get_if<SetField>(edit.data())) return NameInTerms(c, *set, terms);
  if (const auto* drop = std::get_if<DropConfig>(edit.data())) return std::string(drop->keyword);
  return std::holds_alternative<DropInput>(edit[0]) ? "inputs" : "rank";
}

class Changes {
 public:
  explicit Changes(ExperimentLog& log) : log_(log), failure_(log.CaseOf(0)) {}

  // Of the cures of one field, the first at the least distance is kept.
  TrialOutcome Try(const Edit& edit, int64_t distance = 0) {
    const Case changed = Apply(failure_, edit);
    // A repair may undo the edit.
    if (edit.empty() || log_.trials().IsSameCase(changed, failure_)) return TrialOutcome::kUnknown;
    const TrialOutcome outcome = log_.TryEdited(changed);
    if (outcome == TrialOutcome::kUnknown) return outcome;
    const std::string name = SubjectOf(failure_, edit, log_.table().terms());
    auto subject = std::ranges::find(subjects_, name, &Subject::name);
    if (subject == subjects_.end()) subject = subjects_.insert(subject, {name});
    subject->always_failed &= outcome == TrialOutcome::kBug;
    if (log_.IsCure(outcome) && distance < subject->distance) {
      subject->cure = DescribeInTerms(failure_, edit, log_.table().terms());
      subject->distance = distance;
    }
    return outcome;
  }

  // The next value, and for a dim the next whole tile, the same place in the next tile, and a far
  // one. Where these disagree, a residue or a threshold lies between them.
  void TryNumber(const NumberField& number, int step) {
    const int64_t value = number.value;
    const auto cures = [&](int64_t other) {
      return log_.IsCure(Try(SetNumber(number, other), std::abs(other - value)));
    };
    if (step == 0) {
      cures(value + 1);
    } else if (step == 1) {
      // Any dim may become a side of a tile, as the first of a conv's weight does.
      cures(number.field.part == Part::kShape ? RoundUp(value + 1, kTileSide) : 2 * value + 2);
    } else if (step == 2) {
      if (value > number.least && !cures(value - 1) && cures(number.least))
        cures(log_.Bisect(failure_, number, value - 1, number.least));
    } else if (number.is_h_or_w && cures(value + kFarStep)) {
      if (!cures(value + 1)) cures(log_.Bisect(failure_, number, value + 1, value + kFarStep));
    } else if (number.is_h_or_w && (cures(value + 1) || cures(RoundUp(value + 1, kTileSide)))) {
      const int64_t from = cures(value + 1) ? value : RoundUp(value + 1, kTileSide);
      for (const int64_t period : {16, 8, 2}) cures(from + period);
    }
  }

  SingleChanges Conclusion() const {
    SingleChanges changes;
    for (const Subject& subject : subjects_) {
      if (!subject.cure.empty()) changes.cures.push_back(subject.cure);
      if (subject.always_failed) changes.irrelevant.push_back(subject.name);
    }
    return changes;
  }

 private:
  struct Subject {
    std::string name;
    std::string cure;
    int64_t distance = std::numeric_limits<int64_t>::max();
    bool always_failed = true;
  };

  ExperimentLog& log_;
  Case failure_;
  std::vector<Subject> subjects_;
};

// The first edit of each field comes before the second of any, for a budget that ends early.
std::vector<Edit> OneOfEachFirst(const Case& c, const std::vector<Edit>& edits,
                                 std::span<const Term> terms) {
  std::map<std::string, int> seen;
  std::multimap<int, Edit> by_turn;
  for (const Edit& edit : edits) {
    if (!edit.empty()) by_turn.emplace(seen[SubjectOf(c, edit, terms)]++, edit);
  }
  std::vector<Edit> ordered;
  for (auto& [turn, edit] : by_turn) ordered.push_back(std::move(edit));
  return ordered;
}

}  // namespace

SingleChanges TrySingleChanges(ExperimentLog& log, int64_t cases) {
  constexpr int kStepsPerNumber = 4;
  Trials& trials = log.trials();
  const int64_t end = trials.spent() + cases;
  const Case failure = log.CaseOf(0);
  Changes changes(log);
  trials.Allow(cases / 2);
  for (const Edit& edit :
       OneOfEachFirst(failure, OtherFormats(failure) + OtherCalls(failure), log.table().terms())) {
    changes.Try(edit);
  }
  trials.Allow(end - trials.spent());
  for (int step = 0; step < kStepsPerNumber; ++step) {
    for (const NumberField& number : NumberFieldsOf(failure)) changes.TryNumber(number, step);
  }
  return changes.Conclusion();
}

std::string DescribeInTerms(const Case& c, const Edit& edit, std::span<const Term> terms) {
  std::vector<std::string> changes;
  for (const EditAction& change : edit) {
    std::string text = Describe(c, {change});
    if (const auto* set = std::get_if<SetField>(&change))
      text.replace(0, NameOf(c, set->field).size(), NameInTerms(c, *set, terms));
    changes.push_back(std::move(text));
  }
  return Join(changes, ", and ");
}

}  // namespace tilefuzz
