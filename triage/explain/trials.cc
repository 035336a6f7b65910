#include "triage/explain/trials.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/case/limits.h"
#include "core/hash.h"
#include "generators/edits/build_edits.h"
#include "generators/edits/case_checks.h"
#include "ops/spec/write_case.h"
#include "properties/headline.h"
#include "properties/stable_words.h"

namespace tilefuzz {
namespace {

// Unlike a signature, this leaves out the stage.
std::string PropertyAndMessage(const Verdict& verdict) {
  return Cat(*verdict.property, " ", StableWords(verdict.message));
}

uint64_t KeyOf(Case c) {
  c.name.clear();
  return StableHash(ToJsonLine(ToJson(c)));
}

CaseMix MixLike(const Case& failure, const GeneratorSettings& drawing) {
  return {.chains = failure.steps.size() > 1,
          .empty_tensors = HasEmptyTensor(failure),
          .invalid_percent = Validity(failure, drawing.chip).ok() ? 0 : 70,
          .huge_percent = failure.shapes_only && !drawing.shapes_only ? 80 : 0,
          .in_domain_percent = InDomain(drawing.domain, failure) ? 100 : 30};
}

}  // namespace

Trials::Trials(const Failure& failure, const TriageContext& context,
               const GeneratorSettings& drawing, int budget)
    : failure_(failure),
      context_(context),
      op_(*FindOp(failure.c.steps[failure.verdict.step].op)),
      drawing_(drawing),
      options_(context.options),
      mix_(MixLike(UpToStep(failure.c, failure.verdict.step), drawing)),
      messages_({PropertyAndMessage(failure.verdict)}),
      budget_(budget) {
  options_.try_from_dram = false;
  drawing_.ops = {std::string(op_.name)};
  // A rule is about all calls of the op, and small calls show it sooner than a network's do.
  if (!drawing_.around.empty()) {
    drawing_.around.clear();
    drawing_.max_elements = std::min(drawing_.max_elements, kDefaultMaxElements);
  }
  // A bug that needs large tensors needs large experiments.
  if (!failure.c.shapes_only) {
    drawing_.max_elements =
        std::clamp(2 * EffortOf(failure.c), max_elements(), kMaxElementsWithValues);
  }
}

bool Trials::IsSameBug(const Verdict& verdict) const {
  const Verdict& first = failure_.verdict;
  if (messages_.contains(PropertyAndMessage(verdict))) return true;
  if (FailedInUpload(verdict) != FailedInUpload(first)) return false;
  // A wrong address or count can break any of these, depending on the shape.
  if (IsBrokenByKernel(*first.property)) return IsBrokenByKernel(*verdict.property);
  // These messages only describe a symptom. Others name a cause, or a request that was ignored.
  return verdict.property == first.property &&
         (first.property == Property::kShape || first.property == Property::kRoundTrip ||
          first.property == Property::kFits);
}

Result Trials::Judge(const Case& c, const Verdict& verdict) const {
  Result result = {.step = verdict.step};
  if (verdict.outcome == Outcome::kError || c.steps[verdict.step].op != op_.name) return result;
  if (verdict.failed()) {
    const bool is_known =
        context_.is_known(c, verdict) && !context_.is_known(failure_.c, failure_.verdict);
    result.outcome = !is_known && IsSameBug(verdict) ? TrialOutcome::kBug : TrialOutcome::kOtherBug;
  } else {
    result.outcome =
        verdict.outcome == Outcome::kPass ? TrialOutcome::kNoBug : TrialOutcome::kRefused;
  }
  return result;
}

Case Trials::AsRun(Case c) const { return on_mock_device_ ? WithoutValues(std::move(c)) : c; }

bool Trials::MoveToMockDevice(const Case& failure) {
  if (!context_.target.info().has_mock_device || failure.shapes_only) return false;
  on_mock_device_ = true;
  Allow(1);
  on_mock_device_ = Run(failure).outcome == TrialOutcome::kBug;
  return on_mock_device_;
}

Result Trials::Run(const Case& given) {
  const Case c = AsRun(given);
  const uint64_t key = KeyOf(c);
  if (const auto earlier = results_.find(key); earlier != results_.end()) return earlier->second;
  if (done()) return {};
  ++spent_;
  const Verdict verdict = Check(c, context_.target, options_);
  target_lost_ = verdict.target_lost;
  const Result result = Judge(c, verdict);
  if (result.outcome == TrialOutcome::kBug) messages_.insert(PropertyAndMessage(verdict));
  return results_[key] = result;
}

bool Trials::WasRun(const Case& c) const { return results_.contains(KeyOf(AsRun(c))); }

bool Trials::IsSameCase(const Case& a, const Case& b) { return KeyOf(a) == KeyOf(b); }

bool Trials::IsWorthRunning(const Case& c) const {
  if (!CheckLimits(c, drawing_.shapes_only).ok() || Trace(c).size() != c.steps.size()) return false;
  const absl::Status validity = Validity(c, chip());
  if (!validity.ok() && (mix_.invalid_percent == 0 || !absl::IsInvalidArgument(validity)))
    return false;
  if (mix_.in_domain_percent == 100 && !InDomain(drawing_.domain, c)) return false;
  if (c.shapes_only && drawing_.huge_shapes) return true;
  return EffortOf(c) <= max_elements();
}

std::optional<Generator> Trials::Drawing(const std::string& condition, int attempts,
                                         std::optional<CaseMix> mix) const {
  GeneratorSettings settings = drawing_;
  settings.where = ParseCondition(condition).value();
  settings.attempts = attempts;
  settings.mix = mix;
  absl::StatusOr<Generator> generator = Generator::Make(std::move(settings));
  return generator.ok() ? std::optional(*std::move(generator)) : std::nullopt;
}

Case UpToStep(Case c, int step) {
  c.expect = {};
  c.notes.clear();
  return Apply(c, KeepFirstSteps(c, step + 1));
}

}  // namespace tilefuzz
