#include "core/file_lock.h"

#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "core/file.h"

namespace tilefuzz {
namespace {

constexpr std::string_view kExtension = ".tilefuzz-lock";

bool IsStillAt(const std::filesystem::path& path, std::FILE* file) {
  struct stat opened = {};
  struct stat named = {};
  return fstat(fileno(file), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

absl::StatusOr<FileLock> FileLock::OfFile(const std::filesystem::path& file) {
  return Take(Cat(FollowLinks(file).string(), kExtension), IfHeld::kWait);
}

absl::StatusOr<FileLock> FileLock::OfFolder(const std::filesystem::path& folder, IfHeld if_held) {
  return Take(folder / kExtension, if_held);
}

absl::StatusOr<FileLock> FileLock::Take(const std::filesystem::path& path, IfHeld if_held) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) return Invalid(path.parent_path().string(), ": ", error.message());
  // The holder removes the file on release, so a waiter must reopen it.
  while (true) {
    File file(std::fopen(path.c_str(), "ae"), std::fclose);
    if (!file) return FileError(path);
    if (flock(fileno(file.get()), LOCK_EX | (if_held == IfHeld::kFail ? LOCK_NB : 0)) != 0) {
      return errno == EWOULDBLOCK ? absl::AlreadyExistsError("it is locked") : FileError(path);
    }
    if (IsStillAt(path, file.get())) return FileLock(path, std::move(file));
  }
}

FileLock::~FileLock() {
  if (file_) std::remove(path_.c_str());
}

}  // namespace tilefuzz
