#include "core/file.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace tilefuzz {
namespace {

constexpr std::string_view kDraftExtension = ".tilefuzz-draft";

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

}  // namespace

absl::Status FileError(const std::filesystem::path& path) {
  return Invalid(path.string(), ": ", std::generic_category().message(errno));
}

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, int64_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return FileError(path);
  std::string contents;
  std::array<char, 1 << 16> chunk;
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    contents.append(chunk.data(), count);
    if (std::ssize(contents) > max_bytes) {
      return Invalid(path.string(), ": is over the limit of ", max_bytes >> 20, " MiB");
    }
  }
  if (std::ferror(file.get()) != 0) return FileError(path);
  return contents;
}

absl::Status WriteFile(const std::filesystem::path& path, std::string_view contents,
                       Durability durability) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) return Invalid(path.parent_path().string(), ": ", error.message());

  // A device or a pipe, such as /dev/stdout, is written to and not replaced.
  const bool in_place =
      std::filesystem::is_other(path, error) || std::filesystem::is_symlink(path, error);
  const std::string draft =
      in_place ? path.string() : Cat(path.string(), ".", gettid(), kDraftExtension);
  const File file(std::fopen(draft.c_str(), "wbe"), std::fclose);
  if (!file) return FileError(path);
  if (std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
      std::fflush(file.get()) == 0 &&
      (durability == Durability::kCached || fsync(fileno(file.get())) == 0) &&
      (in_place || std::rename(draft.c_str(), path.c_str()) == 0)) {
    return absl::OkStatus();
  }
  absl::Status status = FileError(path);
  if (!in_place) std::remove(draft.c_str());
  return status;
}

bool IsDraft(const std::filesystem::path& path) { return path.extension() == kDraftExtension; }

}  // namespace tilefuzz
