#include "properties/judge.h"

#include <utility>

namespace tilefuzz {

using Kind = Problem::Kind;

bool Judge::Checks(Property property) {
  if (Wants(property)) verdict_.checked.Add(property);
  return Wants(property);
}

bool Judge::Fail(Property property, std::string message, std::string detail, Outcome otherwise) {
  if (!Checks(property)) return End(otherwise, std::move(message), std::move(detail));
  verdict_.property = property;
  verdict_.stage = stage_;
  return End(Outcome::kFail, std::move(message), std::move(detail));
}

bool Judge::End(Outcome outcome, std::string message, std::string detail) {
  verdict_.outcome = outcome;
  verdict_.message = std::move(message);
  verdict_.detail = std::move(detail);
  return false;
}

void Judge::Survived() {
  if (target_.isolated) Checks(Property::kNoCrash);
  if (target_.isolated || target_.is_model) Checks(Property::kTerminates);
}

bool Judge::Meet(const Problem& problem, const Standing& standing) {
  if (!problem.program.empty()) Blame(problem.program);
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
      if (standing.kind != Standing::Kind::kInvalid) {
        return fail(problem.kind == Kind::kNotATensor ? Property::kShape : Property::kMemorySafe);
      }
      return Fail(Property::kRefusesInvalid, Cat("an invalid call was accepted: ", standing.reason),
                  problem.message, Outcome::kError);
    case Kind::kOutOfL1:
    case Kind::kOutOfDram:
      return MeetOutOfMemory(problem, standing);
    case Kind::kRefused:
    case Kind::kInternalError:
      break;
  }
  return MeetRefusal(problem, standing);
}

bool Judge::MeetOnDownload(const Problem& problem, Property property) {
  if (problem.kind != Kind::kRefused && problem.kind != Kind::kInternalError)
    return Meet(problem, {});
  return Fail(property, Cat("the tensor cannot be read back: ", problem.message), problem.detail,
              Outcome::kError);
}

bool Judge::MeetRefusal(const Problem& problem, const Standing& standing) {
  Survived();
  if (standing.is_valid() && problem.kind == Kind::kInternalError) {
    return Fail(Property::kAcceptsValid,
                Cat("a valid call met an internal error: ", problem.message), problem.detail,
                Outcome::kRefused);
  }
  if (standing.kind == Standing::Kind::kValid) {
    return Fail(Property::kAcceptsValid, Cat("a valid call was refused: ", problem.message),
                problem.detail, Outcome::kRefused);
  }
  if (standing.kind == Standing::Kind::kInvalid) Checks(Property::kRefusesInvalid);
  if (standing.kind == Standing::Kind::kOutsideDomain) {
    Checks(Property::kAcceptsValid);
    verdict_.beyond_target = true;
  }
  return End(Outcome::kRefused, problem.message, problem.detail);
}

bool Judge::MeetOutOfMemory(const Problem& problem, const Standing& standing) {
  Survived();
  if (standing.is_valid() && (problem.kind == Kind::kOutOfL1 ? must_fit_.l1 : must_fit_.dram)) {
    return Fail(Property::kFits, problem.message, problem.detail, Outcome::kOutOfMemory);
  }
  return End(Outcome::kOutOfMemory, problem.message, problem.detail);
}

}  // namespace tilefuzz
