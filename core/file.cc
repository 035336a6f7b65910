#include "core/file.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "absl/strings/ascii.h"

namespace tilefuzz {
namespace {

constexpr std::string_view kTemporaryExtension = ".tilefuzz-draft";

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

bool Write(std::string_view contents, std::FILE* file) {
  return std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
         std::fflush(file) == 0;
}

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

std::string ReadStart(const std::filesystem::path& path, size_t bytes) {
  const File file(IsStream(path) ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string start(bytes, '\0');
  start.resize(file ? std::fread(start.data(), 1, bytes, file.get()) : 0);
  return start;
}

absl::Status WriteFile(const std::filesystem::path& path, std::string_view contents,
                       Durability durability) {
  if (IsStream(path)) {
    const File stream(std::fopen(path.c_str(), "abe"), std::fclose);
    return stream && Write(contents, stream.get()) ? absl::OkStatus() : FileError(path);
  }
  const std::filesystem::path target = FollowLinks(path);
  std::error_code error;
  if (target.has_parent_path()) std::filesystem::create_directories(target.parent_path(), error);
  if (error) return Invalid(target.parent_path().string(), ": ", error.message());

  const std::string temporary = Cat(target.string(), ".", gettid(), kTemporaryExtension);
  const File file(std::fopen(temporary.c_str(), "wbe"), std::fclose);
  if (!file) return FileError(path);
  if (const auto old = std::filesystem::status(target, error); !error) {
    std::filesystem::permissions(temporary, old.permissions(), error);
  }
  if (Write(contents, file.get()) &&
      (durability == Durability::kCached || fsync(fileno(file.get())) == 0) &&
      std::rename(temporary.c_str(), target.c_str()) == 0) {
    return absl::OkStatus();
  }
  absl::Status status = FileError(path);
  std::remove(temporary.c_str());
  return status;
}

std::filesystem::path FollowLinks(std::filesystem::path path) {
  constexpr int kMostLinks = 40;
  std::error_code unreadable;
  for (int i = 0; i < kMostLinks && std::filesystem::is_symlink(path, unreadable); ++i) {
    path = path.parent_path() / std::filesystem::read_symlink(path, unreadable);
  }
  return path;
}

bool IsStream(const std::filesystem::path& path) {
  // These name a descriptor, which may be a file that the shell has opened.
  constexpr std::array kDescriptors = {"/dev/std", "/dev/fd/", "/proc/self/fd/"};
  const auto is_prefix = [&](const char* start) { return path.native().starts_with(start); };
  std::error_code absent;
  return std::ranges::any_of(kDescriptors, is_prefix) || std::filesystem::is_other(path, absent);
}

bool HasExtension(std::string_view path, std::string_view extension) {
  return absl::AsciiStrToLower(std::string(path)).ends_with(extension);
}

bool IsTemporaryFile(const std::filesystem::path& path) {
  return path.extension() == kTemporaryExtension;
}

}  // namespace tilefuzz
