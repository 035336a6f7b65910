#include "properties/headline.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "generators/edits/case_checks.h"
#include "ops/spec/op_patterns.h"

namespace tilefuzz {
namespace {

constexpr size_t kLongestCause = 110;

// Without what the rest of the headline says, and without the class of the exception.
std::string CauseIn(const std::string& message) {
  absl::string_view cause(message.data(), std::min(message.size(), message.find('\n')));
  for (const char* start : {"a valid call was refused: ", "a valid call met an internal error: ",
                            "an invalid call was accepted: ", "an invalid tensor was accepted: ",
                            "Refusal: ", "InternalError: ", "OutOfMemory: ", "Hang: "})
    absl::ConsumePrefix(&cause, start);
  constexpr absl::string_view kAfter = " after ";
  const size_t after = cause.find(kAfter);
  if (absl::ConsumePrefix(&cause, "the worker died of "))
    return std::string(cause.substr(0, cause.find(kAfter)));
  if (absl::StartsWith(cause, "the worker exited") && after != absl::string_view::npos)
    cause.remove_prefix(after + kAfter.size());
  if (cause.size() <= kLongestCause) return std::string(cause);
  const size_t end = cause.rfind(' ', kLongestCause);
  return end == absl::string_view::npos ? "" : std::string(cause.substr(0, end)) + " ...";
}

// "memory config", "dtype" or "layout". Empty for any other failure.
std::string_view IgnoredRequest(const Verdict& failed) {
  for (const std::string_view request : {"memory", "dtype", "layout"}) {
    if (failed.property == Property::kSpec &&
        absl::StrContains(failed.message, Cat(request, " is not the one asked for")))
      return request == "memory" ? "memory config" : request;
  }
  return "";
}

std::string WhatHappens(const Verdict& failed, std::string_view call) {
  switch (*failed.property) {
    case Property::kNoCrash:
      return Cat("crashes on ", call);
    case Property::kTerminates:
      return Cat("hangs on ", call);
    case Property::kRefusesInvalid:
      return "accepts invalid input";
    case Property::kFits:
      return Cat("runs out of memory on ", call, " that should fit");
    case Property::kAcceptsValid:
      return Cat("rejects ", call);
    case Property::kRoundTrip:
      return "changes a tensor's values";
    case Property::kShape:
      return "returns a wrong shape";
    case Property::kSpec:
      return "returns a tensor with a wrong spec";
    case Property::kMemorySafe:
      return "touches memory that it should not";
    case Property::kValues:
      return "computes wrong values";
    default:
      return "is inconsistent";
  }
}

}  // namespace

std::string_view DescribeOutcome(Outcome outcome) {
  constexpr std::array<std::string_view, EnumNames(Outcome()).size()> kWords = {
      "passes", "is refused", "runs out of memory", "fails", "could not be checked"};
  return kWords[static_cast<size_t>(outcome)];
}

std::string WhyUnusual(const Case& c, const Chip& chip, int step) {
  Case start = c;
  start.steps.resize(step + 1);
  if (const absl::Status valid = Validity(start, chip); !valid.ok())
    return Cat(
        absl::IsInvalidArgument(valid) ? "The call is invalid: " : "The call need not work: ",
        MessageOf(valid), ".");
  const auto is_empty = [](const Input& tensor) { return tensor.spec.shape.elements() == 0; };
  return std::ranges::any_of(c.tensors, is_empty) ? "An input has no elements." : "";
}

std::string HeadlineOf(const Case& c, const Chip& chip, const Verdict& failed) {
  const std::string_view who =
      FailedInUpload(failed) ? "Uploading" : PlainFormOf(*FindOp(c.steps[failed.step].op));
  if (const std::string_view request = IgnoredRequest(failed); !request.empty())
    return Cat(who, " ignores the ", request, " that it is asked for");
  const std::string unusual = WhyUnusual(c, chip, failed.step);
  const std::string_view ordinary = FailedInUpload(failed) ? "a valid tensor" : "a valid call";
  const std::string_view call = unusual.empty()                   ? ordinary
                                : unusual.starts_with("An input") ? "empty input"
                                                                  : "invalid input";
  const std::string cause = CauseIn(failed.message);
  const bool adds_nothing = cause.empty() || failed.property == Property::kValues;
  return Cat(who, " ", WhatHappens(failed, call), adds_nothing ? "" : ": " + cause);
}

}  // namespace tilefuzz
