#include "targets/worker/log.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace tilefuzz {
namespace {

constexpr size_t kPipeBytes = 1 << 16;
constexpr size_t kTailLines = 20;
constexpr size_t kLongestLine = 400;
constexpr size_t kFewestAddressDigits = 9;  // A device's addresses have at most 8, and matter.
constexpr std::string_view kFrameStart = "File \"";

size_t SpanOf(std::string_view text, std::string_view characters) {
  return std::min(text.find_first_not_of(characters), text.size());
}

// What Python's fault handler prints besides the target's own stack.
bool IsBoilerplate(std::string_view line) {
  const auto has = [&](std::string_view text) { return line.find(text) != std::string::npos; };
  return line.starts_with("Extension modules: ") ||
         (has(kFrameStart) && (has("/tilefuzz/worker/") || has("/tilefuzz/ttnn/") ||
                               has("/run_worker.py") || has("<frozen")));
}

}  // namespace

absl::StatusOr<WorkerLog> WorkerLog::Open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("cannot make a pipe");
  WorkerLog log;
  log.reader_ = Descriptor(ends[0]);
  log.writer_ = Descriptor(ends[1]);
  fcntl(log.reader(), F_SETFL, O_NONBLOCK);
  return log;
}

void WorkerLog::Drain() {
  std::array<char, kPipeBytes> chunk;
  const ssize_t count = read(reader(), chunk.data(), chunk.size());
  if (count > 0) text_.append(chunk.data(), count);
  if (text_.size() > 2 * kPipeBytes) text_.erase(0, text_.size() - kPipeBytes);
}

std::optional<std::string> WorkerLog::FindMarker(std::span<const std::string> markers) const {
  for (const std::string& marker : markers) {
    const size_t start = text_.rfind(marker);
    if (start == std::string::npos) continue;
    const std::string_view rest = std::string_view(text_).substr(start, kLongestLine);
    return WithoutNoise(rest.substr(0, rest.find('\n')));
  }
  return std::nullopt;
}

std::string WorkerLog::Tail() const {
  std::vector<std::string> lines = absl::StrSplit(text_, '\n', absl::SkipWhitespace());
  std::erase_if(lines, IsBoilerplate);
  if (lines.size() > kTailLines) lines.erase(lines.begin(), lines.end() - kTailLines);
  for (std::string& line : lines) {
    line = WithoutNoise(line);
    absl::StripTrailingAsciiWhitespace(&line);
    if (line.size() > kLongestLine) line = "..." + line.substr(line.size() - kLongestLine);
  }
  return Join(lines, "\n");
}

std::string WithoutNoise(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    size_t taken = 1;
    if (text.starts_with("\x1b[")) {
      taken = std::min(text.size(), 3 + SpanOf(text.substr(2), "0123456789;"));
    } else if (text.starts_with("0x")) {
      const size_t digits = SpanOf(text.substr(2), "0123456789abcdefABCDEF");
      taken = 2 + digits;
      clean += digits < kFewestAddressDigits ? text.substr(0, taken) : "0x...";
    } else if (text.starts_with(kFrameStart)) {
      const std::string_view frame = text.substr(0, text.find_first_of("\"\n", kFrameStart.size()));
      taken = std::max(frame.rfind('/') + 1, kFrameStart.size());
      clean += kFrameStart;
    } else {
      clean += text.front();
    }
    text.remove_prefix(taken);
  }
  return clean;
}

}  // namespace tilefuzz
