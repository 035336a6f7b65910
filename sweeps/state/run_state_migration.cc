#include "sweeps/state/run_state_migration.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/count.h"
#include "core/hash.h"
#include "corpus/case_id.h"
#include "triage/group/causes.h"

namespace tilefuzz {
namespace {

// Format 1 named the run's files after this id. It hashes the words that start with no digit.
std::string FindingIdInFormat1(const Verdict& root) {
  const auto in_word = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c);
  };
  std::vector<std::string_view> words;
  for (std::string_view rest = root.message; !rest.empty();) {
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, in_word));
    if (!word.empty() && !absl::ascii_isdigit(word[0])) words.push_back(word);
    rest.remove_prefix(std::max<size_t>(word.size(), 1));
  }
  const std::string stage = root.stage.substr(0, root.stage.find('.'));
  const std::string signature = Cat(*root.property, "|", stage, "|", Join(words, " "));
  return SafeFileName(Cat(stage, "-", *root.property, "-", ShortHash(signature)));
}

void MigrateSymptoms(std::vector<Symptom>& symptoms) {
  for (Symptom& symptom : symptoms) {
    for (Sample& sample : symptom.samples) {
      if (sample.has_root()) sample.diagnosis->effects.emplace();
      const auto seen =
          std::ranges::find(symptom.occurrences, sample.index, &Symptom::Occurrence::index);
      if (seen != symptom.occurrences.end()) seen->case_id = CaseId(sample.drawn.c);
    }
  }
  for (const Cause& cause : CausesOf(symptoms)) {
    Symptom& first = symptoms[cause.members[0].symptom - symptoms.data()];
    first.finding_id = FindingIdInFormat1(cause.best->root().verdict);
  }
}

// Errors were not counted by op, so they go to the one with most calls.
Evidence EvidenceOf(const SuiteState& suite) {
  Evidence evidence = {.cases = suite.tally.cases};
  for (const std::string& name : suite.ops) {
    const Coverage::Counts counts = suite.tally.coverage.CountsOf(name);
    OpEvidence op = {.other = CountOf(counts, CallResult::kRefused)};
    for (const CallResult result :
         {CallResult::kPassed, CallResult::kPlanned, CallResult::kFailed}) {
      AddTo(op.valid, CountOf(counts, result));
    }
    op.calls = op.valid;
    AddTo(op.calls, op.other);
    if (op.calls > 0 && suite.tally.really_checked > 0) evidence.ops[name] = op;
  }
  const auto busiest =
      std::ranges::max_element(evidence.ops, {}, [](const auto& op) { return op.second.valid; });
  if (busiest != evidence.ops.end()) busiest->second.errors = suite.tally.count(Outcome::kError);
  return evidence;
}

}  // namespace

void MigrateFromFormat1(RunState& state) {
  for (SuiteState& suite : state.suites) {
    suite.seed = state.seed;
    suite.searched = suite.finished;
    suite.tally.evidence = EvidenceOf(suite);
    MigrateSymptoms(suite.symptoms);
  }
}

}  // namespace tilefuzz
