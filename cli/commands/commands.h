// The commands, one per file. main() turns any exit status into kInterrupted after Ctrl-C.
#pragma once

#include "cli/options.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Run(const Options& options);
absl::StatusOr<ExitStatus> Baseline(const Options& options);
absl::StatusOr<ExitStatus> Replay(const Options& options);
absl::StatusOr<ExitStatus> Shrink(const Options& options);
absl::StatusOr<ExitStatus> Generate(const Options& options);
absl::StatusOr<ExitStatus> List(const Options& options);
absl::StatusOr<ExitStatus> Score(const Options& options);
absl::StatusOr<ExitStatus> Measure(const Options& options);
absl::StatusOr<ExitStatus> CheckOp(const Options& options);
absl::StatusOr<ExitStatus> Show(const Options& options);
absl::StatusOr<ExitStatus> Explain(const Options& options);
absl::StatusOr<ExitStatus> Export(const Options& options);
absl::StatusOr<ExitStatus> Report(const Options& options);
absl::StatusOr<ExitStatus> Merge(const Options& options);
absl::StatusOr<ExitStatus> Diff(const Options& options);
absl::StatusOr<ExitStatus> Import(const Options& options);
absl::StatusOr<ExitStatus> Record(const Options& options);
absl::StatusOr<ExitStatus> AddToKnown(const Options& options);
absl::StatusOr<ExitStatus> AddToCorpus(const Options& options);
absl::StatusOr<ExitStatus> SetUpTtnn(const Options& options);

}  // namespace tilefuzz::cli
