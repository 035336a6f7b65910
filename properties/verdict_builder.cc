#include "properties/verdict_builder.h"

#include <utility>

namespace tilefuzz {

using Kind = Problem::Kind;

bool VerdictBuilder::Checks(Property property) {
  if (Wants(property)) verdict_.checked.Add(property);
  return Wants(property);
}

bool VerdictBuilder::Fail(Property property, std::string message, std::string detail,
                          Outcome otherwise) {
  if (!Checks(property)) return End(otherwise, std::move(message), std::move(detail));
  verdict_.property = property;
  verdict_.stage = stage_;
  return End(Outcome::kFail, std::move(message), std::move(detail));
}

bool VerdictBuilder::End(Outcome outcome, std::string message, std::string detail) {
  verdict_.outcome = outcome;
  verdict_.message = std::move(message);
  verdict_.detail = std::move(detail);
  return false;
}

bool VerdictBuilder::EndWithoutReference(const absl::Status& why) {
  const std::string text = MessageOf(why);
  const size_t end = std::min(text.find('\n'), text.size());
  verdict_.target_lost = absl::IsCancelled(why);
  return End(Outcome::kError, text.substr(0, end), text.substr(std::min(end + 1, text.size())));
}

void VerdictBuilder::NoteReturned() {
  if (target_.isolated) Checks(Property::kNoCrash);
  if (target_.detects_hangs) Checks(Property::kTerminates);
}

bool VerdictBuilder::HandleProblem(const Problem& problem, const CallValidity& validity) {
  if (!problem.program.empty()) SetStage(problem.program);
  const auto fail = [&](Property property) {
    return Fail(property, problem.message, problem.detail, Outcome::kError);
  };
  switch (problem.kind) {
    case Kind::kTargetLost:
      verdict_.target_lost = true;
      [[fallthrough]];
    case Kind::kUnsupported:
      return End(Outcome::kError, problem.message, problem.detail);
    case Kind::kCrash:
      return fail(Property::kNoCrash);
    case Kind::kHang:
      return fail(Property::kTerminates);
    case Kind::kMemoryViolation:
    case Kind::kNotATensor:
      if (validity.kind != CallValidity::Kind::kInvalid) {
        return fail(problem.kind == Kind::kNotATensor ? Property::kShape : Property::kMemorySafe);
      }
      return Fail(Property::kRefusesInvalid, Cat("an invalid call was accepted: ", validity.reason),
                  problem.message, Outcome::kError);
    case Kind::kOutOfL1:
    case Kind::kOutOfDram:
      return HandleOutOfMemory(problem, validity);
    case Kind::kRefused:
    case Kind::kInternalError:
      break;
  }
  return HandleRefusal(problem, validity);
}

bool VerdictBuilder::HandleDownloadProblem(const Problem& problem, Property property) {
  if (problem.kind != Kind::kRefused && problem.kind != Kind::kInternalError)
    return HandleProblem(problem, {});
  return Fail(property, Cat("the tensor cannot be read back: ", problem.message), problem.detail,
              Outcome::kError);
}

bool VerdictBuilder::HandleRefusal(const Problem& problem, const CallValidity& validity) {
  NoteReturned();
  if (validity.is_valid() && problem.kind == Kind::kInternalError) {
    return Fail(Property::kAcceptsValid,
                Cat("a valid call met an internal error: ", problem.message), problem.detail,
                Outcome::kRefused);
  }
  if (validity.kind == CallValidity::Kind::kValid) {
    return Fail(Property::kAcceptsValid, Cat("a valid call was refused: ", problem.message),
                problem.detail, Outcome::kRefused);
  }
  if (validity.kind == CallValidity::Kind::kInvalid) Checks(Property::kRefusesInvalid);
  if (validity.kind == CallValidity::Kind::kOutsideDomain) {
    Checks(Property::kAcceptsValid);
    verdict_.beyond_target = true;
  }
  return End(Outcome::kRefused, problem.message, problem.detail);
}

bool VerdictBuilder::HandleOutOfMemory(const Problem& problem, const CallValidity& validity) {
  NoteReturned();
  if (validity.is_valid() && (problem.kind == Kind::kOutOfL1 ? must_fit_.l1 : must_fit_.dram)) {
    return Fail(Property::kFits, problem.message, problem.detail, Outcome::kOutOfMemory);
  }
  return End(Outcome::kOutOfMemory, problem.message, problem.detail);
}

}  // namespace tilefuzz
