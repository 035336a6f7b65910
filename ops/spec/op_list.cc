// The list of ops: those of the families that ops/CMakeLists.txt names, the shipped ones, and those
// added later.
#include <algorithm>
#include <atomic>
#include <deque>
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

std::vector<OpSpec> BuiltInSpecs() {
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
  return ops;
}

class OpList {
 public:
  // The first list, in which a shipped op is read when it is first asked for.
  OpList() : OpList(BuiltInSpecs(), nullptr) {
    for (OpSpec& op : ops_) AddShippedConfigs(op);
    for (const ShippedOp& op : ShippedOp::All()) {
      if (positions_.emplace(op.name(), built_in_ + unread_.size()).second)
        unread_.emplace_back(op);
    }
    ops_.resize(built_in_ + unread_.size());
  }

  OpList(std::vector<OpSpec> ops, const OpList* replaced)
      : ops_(std::move(ops)),
        built_in_(std::ranges::count(ops_, true, &OpSpec::built_in)),
        replaced_(replaced) {
    for (size_t i = 0; i < ops_.size(); ++i) positions_[ops_[i].name] = ops_[i].position = i;
  }

  std::span<const OpSpec> BuiltIn() const { return std::span(ops_).first(built_in_); }

  std::span<const OpSpec> All() {
    std::call_once(all_read_, [&] {
      for (size_t i = 0; i < ops_.size(); ++i) At(i);
    });
    return ops_;
  }

  const OpSpec* Find(std::string_view name) {
    const auto found = positions_.find(name);
    return found == positions_.end() ? nullptr : &At(found->second);
  }

 private:
  struct Unread {
    explicit Unread(const ShippedOp& shipped) : op(shipped) {}

    ShippedOp op;
    std::once_flag read;
  };

  const OpSpec& At(size_t position) {
    OpSpec& spec = ops_[position];
    if (position < built_in_ || unread_.empty()) return spec;
    Unread& unread = unread_[position - built_in_];
    std::call_once(unread.read, [&] {
      spec = unread.op.Read();
      spec.position = position;
      AddShippedConfigs(spec);
    });
    return spec;
  }

  std::vector<OpSpec> ops_;
  size_t built_in_;
  std::unordered_map<std::string_view, size_t> positions_;
  std::deque<Unread> unread_;  // For the ops after the built-in ones.
  std::once_flag all_read_;
  [[maybe_unused]] const OpList* replaced_;  // Kept, since callers may still point into it.
};

std::atomic<OpList*>& CurrentList() {
  static std::atomic<OpList*> list = new OpList();
  return list;
}

}  // namespace

std::span<const OpSpec> AllOps() { return CurrentList().load()->All(); }

std::span<const OpSpec> BuiltInOps() { return CurrentList().load()->BuiltIn(); }

const OpSpec* FindOp(std::string_view name) { return CurrentList().load()->Find(name); }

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
  OpList* const current = CurrentList().load();
  std::vector<OpSpec> ops(current->All().begin(), current->All().end());
  RETURN_IF_ERROR(change(ops));
  CurrentList().store(new OpList(std::move(ops), current));
  return absl::OkStatus();
}

}  // namespace tilefuzz
