#include "corpus/corpus.h"

#include "corpus/case_files.h"
#include "corpus/case_id.h"

namespace tilefuzz {
namespace {

// Whether `holds(old, wanted)` for the outcome, the shape and the padded shape.
bool HoldsForAllFields(const Expectation& old, const Expectation& wanted, const auto& holds) {
  return holds(old.outcome, wanted.outcome) && holds(old.shape, wanted.shape) &&
         holds(old.padded_shape, wanted.padded_shape);
}

}  // namespace

absl::StatusOr<Corpus> Corpus::Open(const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(FileLock lock, FileLock::OfFolder(folder, FileLock::IfHeld::kWait));
  Corpus corpus(folder, std::move(lock));
  const std::string root = folder.string();
  CaseFiles files({&root, 1});
  while (const std::optional<CaseText> text = files.Next()) {
    const absl::StatusOr<Case> c = text->Parse();
    if (c.ok()) corpus.by_id_[CaseId(*c)].push_back({text->path, c->expect});
  }
  return corpus;
}

absl::StatusOr<CorpusEntry> Corpus::Add(const Case& c) {
  const auto agrees = [](const auto& old, const auto& wanted) {
    return !old || !wanted || *old == *wanted;
  };
  const auto is_covered = [](const auto& old, const auto& wanted) { return old || !wanted; };
  const std::string id = CaseId(c);
  std::vector<Saved>& same_calls = by_id_[id];
  for (const Saved& saved : same_calls) {
    if (HoldsForAllFields(saved.expect, c.expect, agrees)) continue;
    return Invalid(saved.path.string(), " has the same calls and a different `expect`");
  }
  for (const Saved& saved : same_calls) {
    if (HoldsForAllFields(saved.expect, c.expect, is_covered)) return CorpusEntry{saved.path};
  }

  std::string stem = SafeFileName(c.name);
  const auto path = [&] { return folder_ / Cat(stem, ".json"); };
  std::error_code unreadable;
  while (std::filesystem::exists(std::filesystem::symlink_status(path(), unreadable)) ||
         IsResultOfRun(path())) {
    stem += Cat("-", id.substr(0, 6));
  }
  RETURN_IF_ERROR(SaveCase(c, path()));
  same_calls.push_back({path(), c.expect});
  return CorpusEntry{path(), true};
}

}  // namespace tilefuzz
