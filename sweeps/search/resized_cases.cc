#include "sweeps/search/resized_cases.h"

#include <algorithm>
#include <array>

#include "generators/edits/build_edits.h"
#include "generators/edits/case_checks.h"
#include "generators/resized.h"

namespace tilefuzz {
namespace {

// These keep the copies to a small part of the time that the case's kernels took to compile.
constexpr int kMostCopies = 8;
constexpr int64_t kEffortOfAllCopies = 32768;
// A kind of resizing is given up once it has missed so many more times than it has hit.
constexpr int kMostMisses = 2;

class Resizer {
 public:
  Resizer(const StartedSuite& suite, const Case& drawn, int64_t index, Target& target, Target& mock)
      : suite_(suite), drawn_(drawn), index_(index), target_(target), mock_(mock) {}

  ResizedResults Run() && {
    std::optional<std::vector<std::string>> kernels;
    if (mock_.TakeKernels({}) && CheckOnMock(drawn_).outcome == Outcome::kPass)
      kernels = mock_.TakeKernels({});
    if (!kernels) return {};
    kernels_ = *std::move(kernels);
    std::array<int, kResizings> misses{};
    for (int number = 1; number <= kResizedCases && goes_on_; ++number) {
      int& missed = misses[static_cast<size_t>(ResizingOf(number))];
      if (missed < kMostMisses) missed += Try(number) ? -1 : 1;
    }
    return std::move(results_);
  }

 private:
  // Returns whether the copy passed on the target.
  bool Try(int number) {
    std::optional<Case> c =
        ResizedCase(suite_.cases->drawing(), drawn_, suite_.cases->seed(), index_, number);
    const auto is_same = [&](const Case& other) { return HaveSameCalls(*c, other); };
    if (!c || std::ranges::any_of(tried_, is_same)) return false;
    tried_.push_back(*c);

    const Verdict dry = CheckOnMock(*c);
    const std::optional<std::vector<std::string>> new_kernels = mock_.TakeKernels(kernels_);
    if (dry.failed()) {
      // Only the target's own word counts, and a card is not its mock.
      const Case same = WithoutValues(*c);
      if (FindKnownIssue(suite_.known, same, dry) == nullptr)
        NoteIfNewFailure({same, Check(same, target_, suite_.SearchOptionsFor(same))}, number);
      return false;
    }
    if (dry.outcome != Outcome::kPass || !new_kernels || !new_kernels->empty()) return false;

    CheckOptions options = suite_.SearchOptionsFor(*c);
    SampleReruns(target_.info(), index_ + std::ssize(results_.passed) + 1, options);
    // These would run other kernels.
    options.properties.Remove(Property::kPlacementIndependent);
    options.properties.Remove(Property::kConfigIndependent);
    const Verdict verdict = Check(*c, target_, options);
    effort_ += EffortOf(*c);
    if (verdict.outcome == Outcome::kPass)
      results_.passed.push_back(CaseCoverageOf(*c, verdict, /*with_values=*/true));
    // An error may have ended the worker, and would again.
    goes_on_ = results_.passed.size() < kMostCopies && effort_ < kEffortOfAllCopies &&
               verdict.outcome != Outcome::kError;
    NoteIfNewFailure({*std::move(c), verdict}, number);
    return verdict.outcome == Outcome::kPass;
  }

  void NoteIfNewFailure(Failure failure, int number) {
    if (!failure.verdict.failed() && !failure.verdict.target_lost) return;
    if (FindKnownIssue(suite_.known, failure.c, failure.verdict) != nullptr) return;
    results_.failure = {.index = index_, .drawn = std::move(failure), .resized = number};
    goes_on_ = false;
  }

  Verdict CheckOnMock(const Case& c) {
    return Check(WithoutValues(c), mock_, suite_.SearchOptionsFor(c));
  }

  const StartedSuite& suite_;
  const Case& drawn_;
  int64_t index_;
  Target& target_;
  Target& mock_;
  std::vector<std::string> kernels_;  // Those of `drawn_`.
  std::vector<Case> tried_;
  int64_t effort_ = 0;
  bool goes_on_ = true;
  ResizedResults results_;
};

}  // namespace

ResizedResults CheckResizedCases(const StartedSuite& suite, const Case& drawn, int64_t index,
                                 Target& target) {
  Target* const mock = target.MockDevice(suite.cases->ChipOf(drawn));
  return mock == nullptr ? ResizedResults() : Resizer(suite, drawn, index, target, *mock).Run();
}

}  // namespace tilefuzz
