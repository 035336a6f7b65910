// The list of ops: those of the families that ops/CMakeLists.txt names, the shipped ones, and those
// added later.
#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "core/spelling.h"
#include "ops/shipped/shipped_ops.h"
#include "ops/spec/op_spec.h"

namespace tilefuzz {

#define TILEFUZZ_FAMILY(family) \
  namespace family {            \
  std::vector<OpSpec> Specs();  \
  }
#include "families.inc"
#undef TILEFUZZ_FAMILY

namespace {

struct OpList {
  OpList(std::vector<OpSpec> specs, const OpList* previous)
      : ops(std::move(specs)), replaced(previous) {
    for (size_t i = 0; i < ops.size(); ++i) {
      ops[i].position = i;
      by_name[ops[i].name] = &ops[i];
    }
  }

  std::vector<OpSpec> ops;
  std::unordered_map<std::string_view, const OpSpec*> by_name;
  const OpList* replaced;  // Kept, since callers may still point into it.
};

std::vector<OpSpec> FirstOps() {
  std::vector<OpSpec> ops;
  const auto add = [&](std::string_view family, std::vector<OpSpec> specs) {
    for (OpSpec& spec : specs) {
      spec.family = family;
      spec.built_in = true;
      spec.outputs[0].exact = spec.exact;
      ops.push_back(std::move(spec));
    }
  };
#define TILEFUZZ_FAMILY(family) add(#family, family::Specs());
#include "families.inc"
#undef TILEFUZZ_FAMILY
  AddShippedOps(ops);
  return ops;
}

std::atomic<const OpList*>& CurrentList() {
  static std::atomic<const OpList*> list = new OpList(FirstOps(), nullptr);
  return list;
}

}  // namespace

std::span<const OpSpec> AllOps() { return CurrentList().load()->ops; }

std::span<const OpSpec> BuiltInOps() {
  const std::span<const OpSpec> ops = AllOps();
  return {ops.begin(), std::ranges::partition_point(ops, &OpSpec::built_in)};
}

const OpSpec* FindOp(std::string_view name) {
  const auto& by_name = CurrentList().load()->by_name;
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

std::vector<std::string_view> OpNames() {
  std::vector<std::string_view> names;
  for (const OpSpec& op : AllOps()) names.push_back(op.name);
  return names;
}

std::vector<std::string_view> BuiltInOpNames() {
  std::vector<std::string_view> names = OpNames();
  names.resize(BuiltInOps().size());
  return names;
}

std::string NoSuchOp(std::string_view name) {
  constexpr size_t kLongestName = 80;
  name = name.substr(0, kLongestName);
  // Without a module before it, as in ttnn.exp.
  const std::string near = DidYouMean(name.substr(name.find_last_of(".:") + 1), OpNames());
  return Cat('"', name, "\" is not one of the ops", near.empty() ? "." : near,
             " `tilefuzz list ops` names them. To add your own with --op-file, see "
             "docs/your-op.md");
}

absl::Status ChangeOps(const std::function<absl::Status(std::vector<OpSpec>&)>& change) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const OpList* const current = CurrentList().load();
  std::vector<OpSpec> ops = current->ops;
  RETURN_IF_ERROR(change(ops));
  CurrentList().store(new OpList(std::move(ops), current));
  return absl::OkStatus();
}

}  // namespace tilefuzz
