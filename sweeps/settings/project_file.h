// .tilefuzz.json: the settings that a team would otherwise repeat on every command.
#pragma once

#include <filesystem>
#include <optional>

#include "sweeps/settings/suite.h"

namespace tilefuzz {

// The one in `folder`, or else the nearest one above it in the same git checkout. It can name
// programs to run, so one further up, as in /tmp, is never used.
std::optional<std::filesystem::path> FindProjectFile(const std::filesystem::path& folder);

absl::StatusOr<Suite> LoadProjectFile(const std::filesystem::path& path);

}  // namespace tilefuzz
