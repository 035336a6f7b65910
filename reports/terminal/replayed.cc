#include "reports/terminal/replayed.h"

#include <nlohmann/json.hpp>

#include "core/legible.h"
#include "ops/spec/write_case.h"
#include "reports/terminal/terminal.h"
#include "reports/wording.h"

namespace tilefuzz {
namespace {

Json ComparedToJson(const Replayed& result) {
  Json steps = Json::array();
  for (const auto& [step, elements, undetermined] : result.verdict.compared) {
    steps.push_back({{"step", step},
                     {"op", result.c.steps[step].op},
                     {"elements", elements},
                     {"undetermined", undetermined}});
  }
  return steps;
}

std::string RemarkOn(const Replayed& result) {
  const Verdict& verdict = result.verdict;
  if (verdict.lacks_op) return "with an op that the target lacks";
  if (verdict.passed_unjudged()) return "passed with no element checked";
  if (!result.miss || result.c.expect.outcome != Outcome::kPass) return "";
  if (verdict.outcome == Outcome::kRefused) return "refused, though expected to pass";
  return verdict.outcome == Outcome::kOutOfMemory ? "out of memory, though expected to pass" : "";
}

}  // namespace

Json ToJson(const Replayed& result, const std::string& target) {
  const Verdict& verdict = result.verdict;
  Json json = {{"case", result.c.name}, {"target", target}, {"outcome", NameOf(verdict.outcome)}};
  if (verdict.property) json["property"] = NameOf(*verdict.property);
  json["step"] = verdict.step;
  json["message"] = verdict.FullMessage();
  json["as_expected"] = !result.miss;
  if (result.miss) json["missed"] = *result.miss;
  if (result.record) {
    json["change"] = NameOf(result.change);
    json["was"] = NameOf(result.record->behaviour.outcome);
  }
  if (result.known != nullptr) json["known"] = result.known->id;
  json["checked"] = verdict.checked.Names();
  if (!verdict.compared.empty()) json["compared"] = ComparedToJson(result);
  if (!verdict.output || !verdict.output->shape) return json;
  Json& output = json["output"] = {{"shape", ToJson(verdict.output->shape->dims())}};
  if (const auto& placement = verdict.output->placement) {
    output["padded_shape"] = ToJson(placement->padded_shape.dims());
    output["dtype"] = NameOf(placement->dtype);
    output["layout"] = NameOf(placement->layout);
    output["memory"] = ToJson(placement->memory);
  }
  return json;
}

std::string DescribeReplayed(const Replayed& result) {
  const Verdict& verdict = result.verdict;
  std::string text = result.known != nullptr ? "known" : Cat(verdict.outcome);
  text.resize(std::max<size_t>(text.size(), 7), ' ');
  text += Cat(" ", Legible(result.c.name), "\n");
  const std::string known =
      result.known != nullptr ? Indented(Cat("known as ", result.known->id)) : "";
  if (verdict.failed()) return text + DescribeFailure(result.c, verdict) + known;
  text += Indented(verdict.FullMessage()) + known;
  for (const auto& [step, elements, undetermined] : verdict.compared) {
    if (undetermined == 0) continue;
    text += Indented(Cat(result.c.steps[step].op, ": ", WithCommas(undetermined), " of ",
                         Counted(elements, "element"), " not checked"));
  }
  return text + (result.miss ? Indented(Cat("NOT AS EXPECTED: ", *result.miss)) : "");
}

void ReplayTotals::Add(const Replayed& result) {
  ++cases;
  if (!result.miss) ++as_expected;
  if (const std::string remark = RemarkOn(result); !remark.empty()) ++remarks[remark];
}

std::string ReplayTotals::Describe(const TargetInfo& target) const {
  std::string text = Cat(WithCommas(as_expected), " of ", WithCommas(cases),
                         " cases as expected on ", Legible(target.name));
  for (const auto& [remark, count] : remarks) text += Cat("; ", WithCommas(count), " ", remark);
  return text + "\n";
}

}  // namespace tilefuzz
