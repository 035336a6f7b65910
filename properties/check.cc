#include "properties/check.h"

#include <algorithm>
#include <new>

#include "core/case/limits.h"
#include "generators/edits/build_edits.h"
#include "properties/agreement.h"
#include "properties/case_run.h"
#include "properties/memory_budget.h"

namespace tilefuzz {
namespace {

bool HandleDivergence(const Case& c, const std::optional<Divergence>& divergence, Property property,
                      std::string_view cause, VerdictBuilder& result) {
  if (!divergence) return true;
  result.verdict().step = divergence->step;
  result.verdict().wrong = divergence->wrong;
  result.SetStage(c.steps[divergence->step].op);
  const std::optional<Problem>& problem = divergence->problem;
  if (!problem)
    return result.Fail(property, Cat("the result depends on ", cause), divergence->detail);
  if (problem->kind == Problem::Kind::kUnsupported || problem->kind == Problem::Kind::kTargetLost) {
    return result.HandleProblem(*problem, {});
  }
  return result.Fail(property,
                     Cat("whether the call works depends on ", cause, ": ", problem->message),
                     problem->detail);
}

bool CheckIndependence(const Case& c, const CaseRun& run, Target& target, VerdictBuilder& result) {
  const Transcript& transcript = run.transcript();
  const auto holds = [&](bool applies, Property property, auto rerun, std::string_view cause) {
    return !applies || !result.Checks(property) ||
           HandleDivergence(c, rerun(transcript, target, run.case_options()), property, cause,
                            result);
  };
  const bool has_padding = std::ranges::any_of(transcript, [](const HeldTensor& held) {
    return std::holds_alternative<Input>(held.origin) && HasPadding(held.spec);
  });
  const int cache_hits = result.verdict().activity.cache_hits.value_or(c.steps.size() - 1);
  return holds(target.info().fills_padding && has_padding, Property::kPaddingIndependent,
               RerunWithOtherPadding, "what the inputs' padding holds") &&
         holds(target.info().has_program_cache && cache_hits > 0, Property::kCacheIndependent,
               RerunWithoutCache, "the program cache") &&
         holds(std::ranges::any_of(transcript, &HeldTensor::is_preallocated),
               Property::kPreallocationIndependent, RerunWithOtherPreallocation,
               "what the preallocated output held");
}

// Tells a bug in an op's arithmetic from one in how it handles placement.
std::string TryFromDram(const Case& failing, int step, Target& target, CheckOptions options) {
  const Case start = Apply(failing, KeepFirstSteps(failing, step + 1));
  const Edit to_dram = AllInDram(start);
  if (to_dram.empty()) return "";
  options.try_from_dram = false;
  options.observe = nullptr;
  options.observe_values = nullptr;
  const Outcome outcome = Check(Apply(start, to_dram), target, options).outcome;
  if (outcome != Outcome::kPass && outcome != Outcome::kFail) return "";
  return Cat("\nwith every tensor interleaved in DRAM, the case ",
             outcome == Outcome::kPass ? "passes" : "fails too");
}

absl::Status OverLimit(std::string_view what, int64_t amount, int64_t limit) {
  if (amount <= limit) return absl::OkStatus();
  return absl::OutOfRangeError(Cat(WithCommas(amount), " ", what, " are over the limit of ",
                                   WithCommas(limit),
                                   " for a case with values; try --shapes-only"));
}

// The elements that a case with values has so far.
class ElementCount {
 public:
  absl::Status Add(const TensorSpec& spec) {
    tiled_ += std::min(PaddedShapeOf({spec.shape}).elements(), kMaxPaddedElementsWithValues);
    RETURN_IF_ERROR(Add("elements", spec.shape.elements(), kMaxElementsWithValues, logical_));
    return Add("padded elements", PaddedShapeOf(spec).elements(), kMaxPaddedElementsWithValues,
               padded_);
  }

  // The host may hold the values as doubles, and the reference's sums and intervals. The device
  // model holds pages, and may make a tiled copy of any tensor.
  int64_t peak_bytes() const { return 56 * logical_ + 4 * padded_ + 8 * tiled_; }

 private:
  static absl::Status Add(std::string_view what, int64_t amount, int64_t limit, int64_t& total) {
    RETURN_IF_ERROR(OverLimit(what, amount, limit));
    total += amount;
    return Within("with the tensors before it",
                  OverLimit(what, total, kMaxLargestTensorsInCase * limit));
  }

  int64_t logical_ = 0;
  int64_t padded_ = 0;
  int64_t tiled_ = 0;
};

// The most memory that checking the case can take, if it is within the limits.
absl::StatusOr<int64_t> PeakBytes(const Case& c, bool shapes_only) {
  const bool with_values = !shapes_only && !c.shapes_only;
  ElementCount elements;
  for (const Input& tensor : c.tensors) {
    if (!with_values) break;
    const absl::Status status = elements.Add(tensor.spec);
    if (!status.ok()) return Within(Cat("tensors.", tensor.name, ".shape"), status);
  }
  const std::vector<TracedStep> traced = Trace(c);
  for (size_t i = 0; i < traced.size(); ++i) {
    const absl::StatusOr<Inferred>& inferred = traced[i].inferred;
    absl::Status status =
        absl::IsOutOfRange(inferred.status()) ? inferred.status() : absl::OkStatus();
    if (inferred.ok() && with_values) {
      for (size_t k = 0; k < inferred->count(); ++k)
        status.Update(elements.Add(inferred->at(k).output));
      status.Update(OverLimit("multiply-adds", inferred->work, kMaxWork));
    }
    if (!status.ok()) return Within(Cat("steps[", i, "]"), status);
  }
  return elements.peak_bytes();
}

Verdict RunAndJudge(const Case& c, Target& target, const CheckOptions& options) {
  VerdictBuilder result(target.info(), options.properties);
  const absl::StatusOr<int64_t> bytes =
      PeakBytes(c, options.shapes_only || !target.info().computes_values);
  if (!bytes.ok()) {
    result.End(Outcome::kError, MessageOf(bytes.status()));
    return std::move(result.verdict());
  }
  const MemoryBudget::Share share(MemoryBudget::OfProcess(), *bytes);
  CaseRun run(c, target, options, result);
  try {
    if (run.RunSteps() && run.has_values() && CheckIndependence(c, run, target, result))
      CheckAgreement(c, run.transcript(), target, options, result);
  } catch (const std::bad_alloc&) {
    result.End(Outcome::kError, "this machine ran out of memory");
  }
  target.EndCase();
  return std::move(result.verdict());
}

// A target need not take a config, a preallocated output or open shards. But they do not excuse a
// refusal that the call gets without them too.
void FailIfRefusedWithoutOptions(const Case& c, Target& target, CheckOptions options,
                                 Verdict& verdict) {
  if (!verdict.beyond_target || !verdict.checked.Has(Property::kAcceptsValid)) return;
  const Case start = Apply(c, KeepFirstSteps(c, verdict.step + 1));
  const size_t last = start.steps.size() - 1;
  Edit edit = DropConfigs(start) + SetAll(start, Part::kPreallocated, Unset());
  if (const auto& memory = start.steps[last].memory; memory && memory->open_shards())
    edit.push_back(SetField{{Part::kOutputMemory, last}, Unset()});
  if (edit.empty() || !options.domain.Contains({start, last, Trace(start).back()})) return;
  options.shapes_only |= target.info().has_mock_device;
  options.observe = nullptr;
  options.observe_values = nullptr;
  const Verdict plain = RunAndJudge(Apply(start, edit), target, options);
  verdict.target_lost = plain.target_lost;
  if (plain.property != Property::kAcceptsValid || plain.step != verdict.step ||
      plain.detail != verdict.detail)
    return;
  // Without a config, the same words may count as an internal error.
  const auto words = [](std::string_view text) { return text.substr(text.find(": ") + 1); };
  if (plain.message.ends_with(words(verdict.message))) verdict = plain;
}

void FailUnlessRightlyRefused(Verdict& verdict) {
  if (verdict.outcome == Outcome::kOutOfMemory) {
    verdict.property = Property::kFits;
  } else if (verdict.outcome == Outcome::kRefused && !verdict.lacks_op &&
             !verdict.checked.Has(Property::kRefusesInvalid)) {
    verdict.property = Property::kAcceptsValid;
    verdict.message = "a call that should pass was refused: " + verdict.message;
  } else {
    return;
  }
  verdict.outcome = Outcome::kFail;
}

}  // namespace

absl::Status CheckLimits(const Case& c, bool shapes_only) {
  return PeakBytes(c, shapes_only).status();
}

void SampleReruns(const TargetInfo& target, int64_t case_index, CheckOptions& options) {
  // Without `values`, they may be all that is checked.
  if (target.slow() && case_index % 8 != 0 && options.properties.Has(Property::kValues))
    options.properties.RemoveReruns();
}

Verdict Check(const Case& c, Target& target, const CheckOptions& options) {
  Verdict verdict = RunAndJudge(c, target, options);
  if (verdict.outcome == Outcome::kRefused)
    FailIfRefusedWithoutOptions(c, target, options, verdict);
  if (options.must_pass) FailUnlessRightlyRefused(verdict);
  if (verdict.property == Property::kValues && options.try_from_dram) {
    verdict.detail += TryFromDram(c, verdict.step, target, options);
  }
  // A target that knows nothing of placement knows nothing of L1 either.
  if (c.expect.outcome == Outcome::kOutOfMemory && !target.info().validates_placement) {
    verdict.beyond_target = true;
  }
  return verdict;
}

}  // namespace tilefuzz
