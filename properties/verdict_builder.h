// Builds the verdict while a case runs: which properties were checked, and what a target's problem
// means for the call that met it.
#pragma once

#include <string>
#include <string_view>

#include "properties/verdict.h"

namespace tilefuzz {

// Whether a call is valid, by the reference, before the target is given it.
struct CallValidity {
  enum class Kind : uint8_t {
    kValid,
    kOutsideDomain,  // Valid, but the target does not say that it supports it.
    kInvalid,
    kUnspecified,  // The target may refuse it or carry it out.
  };

  bool is_valid() const { return kind == Kind::kValid || kind == Kind::kOutsideDomain; }

  Kind kind = Kind::kValid;
  std::string reason;  // Why it is invalid.
};

// The memories in which a request clearly fits, so that running out of one is the target's fault.
struct MustFit {
  bool l1 = false;
  bool dram = false;
};

// The methods that return bool say whether the case goes on.
class VerdictBuilder {
 public:
  VerdictBuilder(const TargetInfo& target, PropertySet wanted) : target_(target), wanted_(wanted) {}

  Verdict& verdict() { return verdict_; }
  bool Wants(Property property) const { return wanted_.Has(property); }
  // Notes that the property is being checked, if it is wanted.
  bool Checks(Property property);

  // The stage of any failure that follows.
  void SetStage(std::string_view stage) { stage_ = stage; }

  // Holds for the next upload or call, and for reading back what it made.
  void Require(MustFit must_fit) { must_fit_ = must_fit; }
  MustFit must_fit() const { return must_fit_; }

  // Ends the case as a failure, or as `otherwise` if nobody asked for the property.
  bool Fail(Property property, std::string message, std::string detail = "",
            Outcome otherwise = Outcome::kPass);
  bool End(Outcome outcome, std::string message, std::string detail = "");

  // As an error: a reference that fails says nothing about the target.
  bool EndWithoutReference(const absl::Status& why);

  // The target carried out a request, or did not.
  void NoteReturned();
  bool HandleProblem(const Problem& problem, const CallValidity& validity);
  // A problem while reading a tensor back breaks `property`, unless it is a crash or the like.
  bool HandleDownloadProblem(const Problem& problem, Property property);

 private:
  bool HandleRefusal(const Problem& problem, const CallValidity& validity);
  bool HandleOutOfMemory(const Problem& problem, const CallValidity& validity);

  const TargetInfo& target_;
  PropertySet wanted_;
  std::string stage_;
  MustFit must_fit_;
  Verdict verdict_;
};

}  // namespace tilefuzz
