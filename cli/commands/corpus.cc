// tilefuzz corpus add
#include "corpus/corpus.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "core/legible.h"
#include "corpus/case_files.h"
#include "properties/check.h"

namespace tilefuzz::cli {
namespace {

absl::Status Add(const CaseText& text, Corpus& corpus, const Options& options) {
  ASSIGN_OR_RETURN(const Case c, text.Parse());
  RETURN_IF_ERROR(Within(text.Origin(), CheckLimits(c, /*shapes_only=*/false)));
  const absl::StatusOr<CorpusEntry> entry = corpus.Add(c);
  RETURN_IF_ERROR(Within(text.Origin(), entry.status()));
  const std::string path = entry->path.string();
  std::cout << (options.json
                    ? ToJsonLine({{"case", c.name}, {"path", path}, {"added", entry->is_new}})
                    : Legible(Cat(entry->is_new ? "Added " : "Already there as ", path)))
            << '\n';
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitStatus> AddToCorpus(const Options& options) {
  ASSIGN_OR_RETURN(Corpus corpus,
                   Corpus::Open(options.output.empty() ? "corpus/cases" : options.output));
  ExitStatus status = ExitStatus::kClean;
  CaseFiles files(options.paths);
  while (const std::optional<CaseText> text = files.Next()) {
    if (const absl::Status added = Add(*text, corpus, options); !added.ok())
      status = PrintError(added);
  }
  return status;
}

}  // namespace tilefuzz::cli
