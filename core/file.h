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

// The first `bytes` of a regular file. Empty for anything else, since a pipe can be read only once.
std::string ReadStart(const std::filesystem::path& path, size_t bytes);

// kSynced also survives a power failure.
enum class Durability : uint8_t { kCached, kSynced };

// Makes the folder if need be. A reader sees the old file or the new one, never a part of either. A
// link is followed, and the file keeps its mode. To avoid overwriting a user's file, see
// cli/outputs.h and sweeps/state/own_files.h.
absl::Status WriteFile(const std::filesystem::path& path, std::string_view contents,
                       Durability durability = Durability::kCached);

// Resolves symbolic links, even if their target does not exist.
std::filesystem::path FollowLinks(std::filesystem::path path);

// A device or a pipe, such as /dev/stdout, which WriteFile appends to and does not replace.
bool IsStream(const std::filesystem::path& path);

// Case-insensitive. `extension` is in lower case, as in ".json".
bool HasExtension(std::string_view path, std::string_view extension);

// Whether this is a temporary file of WriteFile, which a killed process leaves behind.
bool IsTemporaryFile(const std::filesystem::path& path);

// The error for the system call on `path` that has just failed.
absl::Status FileError(const std::filesystem::path& path);

}  // namespace tilefuzz
