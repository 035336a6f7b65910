#include "corpus/corpus.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/hash.h"
#include "core/spec_json.h"
#include "corpus/case_files.h"

namespace tilefuzz {
namespace {

// What the case does, without what it is called, what is expected of it and where it came from.
std::string Substance(Case c) {
  std::ranges::sort(c.tensors, {}, &Input::name);
  return ToJsonLine(ToJson(Case{.chip = c.chip,
                                .tensors = c.tensors,
                                .steps = c.steps,
                                .shapes_only = c.shapes_only,
                                .stale_memory = c.stale_memory}));
}

}  // namespace

absl::StatusOr<CorpusEntry> AddToCorpus(const Case& c, const std::filesystem::path& folder) {
  const std::string substance = Substance(c);
  const std::string root = folder.string();
  CaseFiles files({&root, 1});
  while (const std::optional<CaseText> text = files.Next()) {
    const absl::StatusOr<Case> saved = text->Parse();
    if (saved.ok() && Substance(*saved) == substance) return CorpusEntry{text->path};
  }
  std::string stem = SafeFileName(c.name);
  for (std::error_code unreadable;
       std::filesystem::exists(folder / Cat(stem, ".json"), unreadable);) {
    stem += Cat("-", ShortHash(substance));
  }
  const std::filesystem::path path = folder / Cat(stem, ".json");
  RETURN_IF_ERROR(SaveCase(c, path));
  return CorpusEntry{path, true};
}

}  // namespace tilefuzz
