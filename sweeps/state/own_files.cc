#include "sweeps/state/own_files.h"

#include <nlohmann/json.hpp>

#include "core/file.h"
#include "core/hash.h"
#include "core/json.h"
#include "corpus/case_files.h"

namespace tilefuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kList = ".tilefuzz-files";

std::string HashOf(std::string_view contents) { return Cat(StableHash(contents)); }

std::string HashOfFile(const fs::path& path) {
  const absl::StatusOr<std::string> contents = ReadFile(path, kMaxStateBytes);
  return contents.ok() ? HashOf(*contents) : "";
}

bool Exists(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

// The list is untrusted, and must not name a path outside the folder.
bool StaysInside(const fs::path& name) {
  return name.is_relative() && name == name.lexically_normal() && !name.string().starts_with("..");
}

}  // namespace

absl::StatusOr<OwnFiles> OwnFiles::Load(const fs::path& folder) {
  OwnFiles own(folder);
  own.has_list_ = Exists(folder / kList);
  if (!own.has_list_) return own;
  ASSIGN_OR_RETURN(const std::string text, ReadFile(folder / kList));
  RETURN_IF_ERROR(Within((folder / kList).string(), VisitJson(text, [&](const Field& root) {
                           for (const auto& [name, hashes] : root.Members()) {
                             if (!StaysInside(name)) hashes.Fail("is outside the folder");
                             for (const std::string& x : hashes.Strings())
                               own.hashes_[name].insert(x);
                           }
                         })));
  return own;
}

void OwnFiles::Claim(const std::string& name) {
  if (Exists(folder_ / name)) hashes_[name] = {HashOfFile(folder_ / name)};
}

absl::Status OwnFiles::CheckReplaceable(const std::string& name) const {
  const fs::path path = folder_ / name;
  if (!Exists(path)) return absl::OkStatus();
  const std::string hash = HashOfFile(path);
  const bool is_listed = hashes_.contains(name);
  // A loss of power can leave a new file empty.
  if (is_listed && (hashes_.at(name).contains(hash) || hash == HashOf(""))) return absl::OkStatus();
  return Invalid(
      path.string(),
      is_listed ? " has changed since tilefuzz wrote it" : " was not written by this run",
      ", and is not replaced; move it away");
}

absl::Status OwnFiles::Write(const Files& files) {
  absl::Status status;
  std::map<std::string, std::string> changed;  // Their hashes.
  for (const auto& [name, contents] : files) {
    const std::string hash = HashOf(contents);
    if (hashes_.contains(name) && hashes_[name] == std::set{hash} && Exists(folder_ / name))
      continue;
    const absl::Status replaceable = CheckReplaceable(name);
    status.Update(replaceable);
    if (!replaceable.ok()) continue;
    Claim(name);
    hashes_[name].insert(changed[name] = hash);
  }
  if (changed.empty()) return status;
  // The list goes first, so that no file is ever there without being on it.
  RETURN_IF_ERROR(SaveList());
  for (const auto& [name, hash] : changed) {
    RETURN_IF_ERROR(WriteFile(folder_ / name, files.at(name)));
    hashes_[name] = {hash};
  }
  status.Update(SaveList());
  return status;
}

void OwnFiles::RemoveOthers(const Files& wanted) {
  std::erase_if(hashes_, [&](const auto& entry) {
    const std::string& name = entry.first;
    if (wanted.contains(name) || !fs::path(name).has_parent_path()) return false;
    std::error_code ignored;
    if (CheckReplaceable(name).ok()) fs::remove(folder_ / name, ignored);
    return true;
  });
}

absl::Status OwnFiles::SaveList() const {
  return WriteFile(folder_ / kList, ToJsonLine(hashes_) + "\n", Durability::kSynced);
}

}  // namespace tilefuzz
