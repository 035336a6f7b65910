#include "sweeps/score/check_op.h"

#include <algorithm>
#include <set>

#include "features/configs.h"
#include "generators/shrink/simpler.h"
#include "ops/described/op.h"
#include "properties/check.h"
#include "properties/compare/expectation.h"
#include "properties/stable_words.h"

namespace tilefuzz {
namespace {

constexpr int kAttemptsForCall = 3000;
constexpr int kTriesToShrink = 300;
constexpr size_t kMostFaults = 3;
constexpr int64_t kLeastPercentCaught = 90;
// Of one way to spoil outputs, if it was tried often enough to tell.
constexpr int64_t kLeastPercentOfOneWay = 70;
constexpr int64_t kFewestOfOneWay = 20;
constexpr int64_t kMostPercentUnjudged = 50;

std::string KindOfFault(const Verdict& verdict) {
  return verdict.outcome == Outcome::kPass ? ""
                                           : Cat(verdict.outcome, StableWords(verdict.message));
}

std::string DescribeFault(const Verdict& verdict) {
  if (!verdict.failed()) return verdict.FullMessage();
  return Cat("A right output fails `", *verdict.property, "`: ", verdict.FullMessage(),
             "\nThat output is the reference's own, in float32. Give `error` a model that allows "
             "for the op's roundings, or `data` a range in which it is well-conditioned.");
}

class DescriptionChecker {
 public:
  DescriptionChecker(const OpSpec& op, const Chip& chip, Target& right, std::function<bool()> stop)
      : op_(op),
        right_(right),
        stop_(std::move(stop)),
        options_{.chip = &chip, .try_from_dram = false} {
    report_.op = op.name;
    options_.properties.RemoveReruns();
    for (const described::Config* config : configs_)
      report_.calls_by_config.emplace_back(config->text.type, 0);
  }

  // Returns whether more calls are of use.
  bool Add(const Case& c, Draw& draw) {
    ++report_.calls;
    const Step& step = c.steps[0];
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      if (!step.inputs[i].empty()) given_.insert(op_.input(i).name);
    }
    const std::vector<const described::Config*> configs = ConfigsOf(op_, step.args);
    for (size_t i = 0; i < configs_.size(); ++i)
      report_.calls_by_config[i].second += std::ranges::count(configs, configs_[i]);
    if (op_.built_in || !HasReference(op_)) return true;

    CheckOptions spoiling = options_;
    spoiling.observe_values = [&](const StepValues& values) {
      // Their few bits hide small errors, whatever the description.
      if (!IsBlockFloat(values.tolerance.dtype))
        SpoilEachWay(values, right_.info().precision, draw, report_.power);
    };
    const Verdict verdict = Check(c, right_, spoiling);
    report_.elements += verdict.judged_elements;
    report_.unjudged_elements += verdict.undetermined_elements;
    if (verdict.outcome != Outcome::kPass && kinds_.insert(KindOfFault(verdict)).second)
      AddFault(c, verdict);
    return report_.faults.size() < kMostFaults && !Hangs(verdict);
  }

  DescriptionReport Finish(bool drew_all) && {
    const auto fault = [&](const auto&... parts) { report_.faults.push_back({Cat(parts...)}); };
    if (!drew_all) {
      fault("Valid calls can ", report_.calls == 0 ? "not" : "hardly", " be drawn. The ranges, or ",
            "`requires`, leave too few, or they need more than --max-elements.");
    }
    if (!report_.faults.empty() || stop_()) return std::move(report_);
    for (const InputSpec& input : op_.inputs) {
      if (!given_.contains(input.name) && !op_.built_in) fault("No call has ", input.name, ".");
    }
    for (const auto& [type, calls] : report_.calls_by_config) {
      if (calls == 0)
        fault("No call has a ", type,
              ": its `when` never holds, or the range of a field is always empty.");
    }
    if (100 * report_.unjudged_elements > kMostPercentUnjudged * report_.elements) {
      fault(
          "Most elements cannot be judged: the reference gives inf or NaN for them, or the error ",
          "model allows half or twice the value. Give `data` the range in which the op is "
          "defined.");
    }
    if (const std::string missed = SpoilsThatPass(); !missed.empty())
      fault("Wrong outputs pass too often (", missed, "). The error model allows too much.");
    return std::move(report_);
  }

 private:
  static bool Hangs(const Verdict& verdict) {
    return verdict.message.find(" hangs: ") != std::string::npos;
  }

  void AddFault(const Case& c, Verdict verdict) {
    const std::string kind = KindOfFault(verdict);
    int tries = Hangs(verdict) ? 0 : kTriesToShrink;
    const auto has_fault = [&](const Case& simpler) {
      if (simpler.steps[0].op != op_.name) return false;
      --tries;
      Verdict now = Check(simpler, right_, options_);
      if (KindOfFault(now) != kind) return false;
      verdict = std::move(now);
      return true;
    };
    Case example = ShrinkWhile(c, *options_.chip, has_fault, [&] { return tries <= 0 || stop_(); });
    report_.faults.push_back({DescribeFault(verdict), std::move(example)});
  }

  std::string SpoilsThatPass() const {
    const auto is_below = [](const Catch& x, int64_t percent) {
      return 100 * x.caught < percent * x.spoiled;
    };
    const bool is_weak = is_below(report_.power.total(), kLeastPercentCaught);
    std::vector<std::string> ways;
    for (size_t i = 0; i < report_.power.by_spoil.size(); ++i) {
      const Catch& way = report_.power.by_spoil[i];
      if (is_weak ? is_below(way, kLeastPercentCaught)
                  : way.spoiled >= kFewestOfOneWay && is_below(way, kLeastPercentOfOneWay)) {
        ways.push_back(
            Cat(static_cast<Spoil>(i), ": ", way.spoiled - way.caught, " of ", way.spoiled));
      }
    }
    return Join(ways, "; ");
  }

  const OpSpec& op_;
  std::vector<const described::Config*> configs_ = ConfigsToDraw(op_);
  Target& right_;
  std::function<bool()> stop_;
  CheckOptions options_;
  DescriptionReport report_;
  std::set<std::string_view> given_;
  std::set<std::string> kinds_;
};

}  // namespace

DescriptionReport CheckDescription(const OpSpec& op, const GeneratorSettings& settings,
                                   uint64_t seed, int64_t calls, Target& right,
                                   const std::function<bool()>& stop) {
  GeneratorSettings own = settings;
  own.ops = {std::string(op.name)};
  own.special_values = own.huge_shapes = false;
  own.extras = {.configs = true, .shipped_configs = kAllConfigs};
  own.mix = {.chains = false, .invalid_percent = 0, .huge_percent = 0};
  own.attempts = kAttemptsForCall;
  const absl::StatusOr<Generator> generator = Generator::Make(std::move(own));
  DescriptionChecker checker(op, settings.chip, right, stop);
  for (int64_t index = 0; index < calls && !stop(); ++index) {
    const absl::StatusOr<Case> c =
        generator.ok() ? generator->Generate(seed, index) : generator.status();
    if (!c.ok()) return std::move(checker).Finish(/*drew_all=*/false);
    Draw draw(~seed, index, /*attempt=*/0);
    if (!checker.Add(*c, draw)) break;
  }
  return std::move(checker).Finish(/*drew_all=*/true);
}

}  // namespace tilefuzz
