#include "generators/steering/case_stream.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <queue>

#include "generators/edits/case_checks.h"
#include "generators/steering/pair_set.h"

namespace tilefuzz {
namespace {

// A candidate that loses may still win later, so n steered cases have nearly all the pairs of 6n
// unsteered ones. The first candidate is the unsteered case.
constexpr int64_t kCandidatesPerCase = 6;
// The others are the unsteered cases from this index on, which no run reaches.
constexpr int64_t kFirstSpareIndex = int64_t{1} << 62;

// Steering ends early when this many cases in a row have added nothing, as under a narrow --op,
constexpr int64_t kMostIdleCases = 100;
// or when a rare --where makes the candidates too slow to draw.
constexpr int64_t kFreeAttempts = 5000;
constexpr int64_t kAttemptsPerCase = 60;

// How far a case is checked. Pairs are counted apart for each level, so a pair in a shapes-only
// case is still new to a case with values.
struct CheckLevel {
  bool shapes_only = false;
  bool in_domain = true;

  friend auto operator<=>(const CheckLevel&, const CheckLevel&) = default;
};

// A case is replaced only by one of its kind. Otherwise long chains, which have the most pairs,
// would crowd out the rest.
struct Kind {
  CheckLevel level;
  size_t steps = 0;
  bool chained = false;

  friend auto operator<=>(const Kind&, const Kind&) = default;
};

struct Candidate {
  int64_t index = 0;  // From which the generator draws it.
  Kind kind;
  std::vector<Traits> calls;  // None if the case is invalid.
  int64_t gain = 0;           // When last counted. It can only fall.

  // The best has the highest gain, and then was drawn first.
  friend bool operator<(const Candidate& a, const Candidate& b) {
    return std::pair(a.gain, b.index) < std::pair(b.gain, a.index);
  }
};

Candidate CandidateOf(const Case& c, int64_t index, const GeneratorSettings& settings) {
  Candidate candidate = {index, {{c.shapes_only}, c.steps.size()}};
  if (!Validity(c, settings.chip).ok()) return candidate;
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t i = 0; i < traced.size(); ++i) {
    const StepView step = {c, i, traced[i]};
    candidate.kind.level.in_domain &= settings.domain.Contains(step);
    candidate.kind.chained |= c.FindTensor(c.steps[i].inputs[0]) == nullptr;
    candidate.calls.push_back(TraitsOf(step));
  }
  return candidate;
}

// Greedy cover: keeps the candidates that would add pairs, and hands out the best.
class Shortlist {
 public:
  void Offer(Candidate candidate) {
    candidate.gain = GainOf(candidate);
    if (candidate.gain > 0) waiting_[candidate.kind].push(std::move(candidate));
  }

  // Returns its index. Its pairs then count as covered.
  std::optional<int64_t> TakeBest(const Kind& kind) {
    std::priority_queue<Candidate>& queue = waiting_[kind];
    while (!queue.empty()) {
      Candidate best = queue.top();
      queue.pop();
      if (GainOf(best) < best.gain) {
        Offer(std::move(best));
        continue;
      }
      for (const Traits& call : best.calls) covered_[kind.level].Add(call);
      return best.index;
    }
    return std::nullopt;
  }

 private:
  int64_t GainOf(const Candidate& candidate) {
    const PairSet& covered = covered_[candidate.kind.level];
    int64_t gain = 0;
    for (const Traits& call : candidate.calls) gain += covered.CountNew(call);
    return gain;
  }

  std::map<CheckLevel, PairSet> covered_;
  std::map<Kind, std::priority_queue<Candidate>> waiting_;
};

}  // namespace

// Drawing candidates is nearly all of the work, and every thread that waits for a case shares in
// it. Only the choice among them is made in order, under a lock.
class CaseStream::Steering {
 public:
  Steering(const Generator& generator, uint64_t seed) : generator_(generator), seed_(seed) {}

  // The index from which the generator draws case `index` of the stream.
  int64_t SourceOf(int64_t index) {
    const auto is_open = [&] { return chosen_ <= index && index < end_; };
    while (is_open()) {
      const int64_t round = claimed_++;
      if (round < end_) Submit(round, DrawRound(round));
      // All rounds up to ours are taken, and the threads that took them will do the rest.
      if (round >= index) break;
    }
    if (is_open()) {
      std::unique_lock lock(mutex_);
      progress_.wait(lock, [&] { return !is_open(); });
    }
    return index < chosen_ ? sources_[index] : index;
  }

 private:
  // The candidates that arrive with one case. None if the generator failed.
  struct Round {
    std::vector<Candidate> candidates;
    int64_t attempts = 0;
  };

  Round DrawRound(int64_t round) const {
    Round drawn;
    for (int64_t i = 0; i < kCandidatesPerCase && drawn.attempts <= kFreeAttempts; ++i) {
      const int64_t index = i == 0 ? round : kFirstSpareIndex + round * kCandidatesPerCase + i;
      const absl::StatusOr<Case> c = generator_.Generate(seed_, index, &drawn.attempts);
      if (!c.ok()) return {};
      drawn.candidates.push_back(CandidateOf(*c, index, generator_.settings()));
    }
    return drawn;
  }

  void Submit(int64_t round, Round drawn) {
    const std::lock_guard lock(mutex_);
    ready_.emplace(round, std::move(drawn));
    while (chosen_ < end_ && ready_.contains(chosen_))
      Choose(std::move(ready_.extract(chosen_).mapped()));
    progress_.notify_all();
  }

  void Choose(Round round) {
    const int64_t index = chosen_;
    attempts_ += round.attempts;
    if (round.candidates.empty() || index - last_gain_ > kMostIdleCases ||
        attempts_ > kFreeAttempts + kAttemptsPerCase * index) {
      end_ = index;
      return;
    }
    const Kind kind = round.candidates[0].kind;
    const bool is_valid = !round.candidates[0].calls.empty();
    for (Candidate& candidate : round.candidates) shortlist_.Offer(std::move(candidate));
    const std::optional<int64_t> best = is_valid ? shortlist_.TakeBest(kind) : std::nullopt;
    if (best) last_gain_ = index;
    sources_[index] = best.value_or(index);
    ++chosen_;
  }

  const Generator& generator_;
  uint64_t seed_;
  std::atomic<int64_t> claimed_ = 0;          // Rounds that some thread has set out to draw.
  std::atomic<int64_t> chosen_ = 0;           // Entries of `sources_` that are final.
  std::atomic<int64_t> end_ = kSteeredCases;  // Of steering.
  std::vector<int64_t> sources_ = std::vector<int64_t>(kSteeredCases);

  std::mutex mutex_;  // Guards what follows, and changes to `chosen_` and `end_`.
  std::condition_variable progress_;
  std::map<int64_t, Round> ready_;
  Shortlist shortlist_;
  int64_t attempts_ = 0;
  int64_t last_gain_ = 0;
};

CaseStream::CaseStream(const Generator& generator, uint64_t seed, bool steers)
    : generator_(generator),
      seed_(seed),
      // Steering would put other cases before the calls that are drawn around, or whose turn it is.
      steering_(steers && generator.settings().around.empty() && !generator.takes_turns()
                    ? std::make_unique<Steering>(generator, seed)
                    : nullptr) {}

CaseStream::CaseStream(CaseStream&& other) noexcept = default;
CaseStream::~CaseStream() = default;

absl::StatusOr<Case> CaseStream::At(int64_t index) const {
  ASSIGN_OR_RETURN(Case c,
                   generator_.Generate(seed_, steering_ ? steering_->SourceOf(index) : index));
  c.name = CaseName(seed_, index);
  return c;
}

}  // namespace tilefuzz
