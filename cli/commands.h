// The commands. Each has a file, which joins the other layers.
#pragma once

#include "cli/options.h"

namespace tilefuzz::cli {

absl::StatusOr<ExitStatus> Run(const Options& options);
absl::StatusOr<ExitStatus> Replay(const Options& options);
absl::StatusOr<ExitStatus> Shrink(const Options& options);
absl::StatusOr<ExitStatus> Generate(const Options& options);
absl::StatusOr<ExitStatus> List(const Options& options);
absl::StatusOr<ExitStatus> Score(const Options& options);
absl::StatusOr<ExitStatus> Show(const Options& options);
absl::StatusOr<ExitStatus> AddToCorpus(const Options& options);

}  // namespace tilefuzz::cli
