// Reading and writing whole files, with errors that name the path and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/status.h"

namespace tilefuzz {

// Of one JSON document. A .jsonl file may be of any length; the limit is on each line.
inline constexpr int64_t kMaxDocumentBytes = int64_t{64} << 20;

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     int64_t max_bytes = kMaxDocumentBytes);

// kSynced also outlasts a loss of power.
enum class Durability : uint8_t { kCached, kSynced };

// Makes the folder if need be. A reader sees the old file or the new one, never a part of either.
absl::Status WriteFile(const std::filesystem::path& path, std::string_view contents,
                       Durability durability = Durability::kCached);

// Whether it is what WriteFile leaves behind when its process is killed.
bool IsDraft(const std::filesystem::path& path);

// The error for the system call on `path` that has just failed.
absl::Status FileError(const std::filesystem::path& path);

}  // namespace tilefuzz
