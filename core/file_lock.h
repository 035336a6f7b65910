// Keeps two commands from changing one file or folder at the same time.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "core/status.h"

namespace tilefuzz {

// Held until it is destroyed or the process ends, even by a crash.
class FileLock {
 public:
  enum class IfHeld : uint8_t { kWait, kFail };

  // Both make the folder if need be. With kFail, a lock that another holds gives AlreadyExists.
  static absl::StatusOr<FileLock> OfFile(const std::filesystem::path& file);
  static absl::StatusOr<FileLock> OfFolder(const std::filesystem::path& folder, IfHeld if_held);

  FileLock(FileLock&&) = default;
  FileLock& operator=(FileLock&&) = delete;
  ~FileLock();

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  static absl::StatusOr<FileLock> Take(const std::filesystem::path& path, IfHeld if_held);
  FileLock(std::filesystem::path path, File file)
      : path_(std::move(path)), file_(std::move(file)) {}

  std::filesystem::path path_;
  File file_;
};

}  // namespace tilefuzz
