#include "sweeps/settings/project_file.h"

#include "core/file.h"
#include "sweeps/settings/sweep_file.h"

namespace tilefuzz {

std::optional<std::filesystem::path> FindProjectFile(const std::filesystem::path& folder) {
  constexpr std::string_view kName = ".tilefuzz.json";
  std::error_code absent;
  if (std::filesystem::exists(folder / kName, absent)) return folder / kName;
  std::optional<std::filesystem::path> nearest;
  for (std::filesystem::path above = folder;; above = above.parent_path()) {
    if (!nearest && std::filesystem::exists(above / kName, absent)) nearest = above / kName;
    if (std::filesystem::exists(above / ".git", absent)) return nearest;
    if (!above.has_relative_path()) return std::nullopt;
  }
}

absl::StatusOr<Suite> LoadProjectFile(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  absl::StatusOr<Suite> settings = ReadJson(text, [&](const Field& root) {
    Suite suite;
    root.AllowKeys({"target", "chip", "python", "ttnn", "ttsim", "op_files", "known", "timeout",
                    "reset_command"});
    ReadSuiteSettings(root, kSweepFormat, path.parent_path(), {}, suite);
    CheckNames(root);
    return suite;
  });
  RETURN_IF_ERROR(Within(path.string(), settings.status()));
  return settings;
}

}  // namespace tilefuzz
