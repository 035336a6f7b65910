#include "library/adapter.h"

#include <iostream>
#include <new>

#include "core/legible.h"
#include "library/translate.h"
#include "targets/worker/log.h"
#include "targets/worker/messages.h"

namespace tilefuzz_v1 {
namespace {

using tilefuzz::Answer;
using tilefuzz::Cat;
using tilefuzz::Handle;
using tilefuzz::Problem;
using Kind = Problem::Kind;

// Only the first line identifies the failure. A backtrace often follows it.
Problem ProblemOf(Kind kind, const std::exception& error) {
  return tilefuzz::ProblemFromText(kind, tilefuzz::WithoutNoise(error.what()));
}

// Runs the user's code, and turns its exceptions into Problems.
template <typename Body>
auto Guarded(Body body) -> decltype(body()) {
  try {
    return body();
  } catch (const OutOfL1& error) {
    return ProblemOf(Kind::kOutOfL1, error);
  } catch (const std::bad_alloc& error) {
    return ProblemOf(Kind::kOutOfDram, error);
  } catch (const InternalError& error) {
    return ProblemOf(Kind::kInternalError, error);
  } catch (const std::exception& error) {
    return ProblemOf(Kind::kRefused, error);
  } catch (...) {
    return Problem{Kind::kRefused, "the target threw something that is no std::exception"};
  }
}

template <typename T>
const T& ArgOf(const Step& step, const std::string& name, std::string_view type) {
  const auto found = step.args.find(name);
  if (found == step.args.end()) {
    std::vector<std::string_view> names;
    names.reserve(step.args.size());
    for (const auto& arg : step.args) names.push_back(arg.first);
    throw std::logic_error(Cat("this call of ", step.op, " has no argument named ", name,
                               "; it has ", names.empty() ? "none" : tilefuzz::Join(names)));
  }
  if (const T* value = std::get_if<T>(&found->second)) return *value;
  throw std::logic_error(Cat("the argument ", name, " of ", step.op, " is not ", type));
}

}  // namespace

bool Step::Has(const std::string& name) const { return args.contains(name); }
bool Step::Bool(const std::string& name) const { return ArgOf<bool>(*this, name, "a Bool"); }
int64_t Step::Int(const std::string& name) const { return ArgOf<int64_t>(*this, name, "an Int"); }
double Step::Number(const std::string& name) const {
  return ArgOf<double>(*this, name, "a Number");
}
const std::string& Step::Word(const std::string& name) const {
  return ArgOf<std::string>(*this, name, "a Word");
}
const std::vector<int64_t>& Step::List(const std::string& name) const {
  return ArgOf<std::vector<int64_t>>(*this, name, "a List");
}

class Adapter final : public tilefuzz::Target {
 public:
  static const Claims& ClaimsOf(const AnyTarget& target) { return target.claims_; }

  Adapter(AnyTarget& target, tilefuzz::TargetInfo info, bool trace)
      : target_(target), info_(std::move(info)), trace_(trace) {}

  const tilefuzz::TargetInfo& info() const override { return info_; }

  std::optional<Problem> BeginCase(const tilefuzz::CaseOptions& options) override {
    tensors_.clear();
    if (options.shapes_only) {
      return Problem{Kind::kUnsupported, "a C++ target cannot run a case without values"};
    }
    Trace("a case on ", options.chip->name, ":");
    return Guarded([&]() -> std::optional<Problem> {
      target_.BeginCase(options.chip->name, options.program_cache);
      return std::nullopt;
    });
  }

  Answer<Handle> Upload(const tilefuzz::Input& tensor,
                        const tilefuzz::PackedTensor& values) override {
    Trace("    ", tensor.name, ": ", tensor.spec);
    return Guarded(
        [&] { return Hold(target_.UploadAny(ToPublic(values.unpacked()), ToPublic(tensor))); });
  }

  Answer<Handle> Call(const tilefuzz::Step& step,
                      std::span<const std::optional<Handle>> handles) override {
    Trace("    ", step);
    std::vector<void*> inputs;
    for (const std::optional<Handle>& handle : handles) {
      inputs.push_back(handle ? At(*handle).tensor.get() : nullptr);
    }
    return Guarded([&] { return Hold(target_.CallAny(ToPublic(step), inputs)); });
  }

  tilefuzz::Description Describe(Handle handle) override { return At(handle).description; }

  Answer<tilefuzz::PackedTensor> Download(Handle handle) override {
    return Guarded([&] { return FromPublic(target_.DownloadAny(At(handle).tensor.get())); });
  }

 private:
  struct Held {
    std::shared_ptr<void> tensor;
    tilefuzz::Description description;
  };

  const Held& At(Handle handle) const { return tensors_.at(static_cast<size_t>(handle)); }

  Answer<Handle> Hold(std::shared_ptr<void> tensor) {
    Answer<tilefuzz::Description> description = FromPublic(target_.DescribeAny(tensor.get()));
    if (!description.ok()) return description.problem();
    tensors_.push_back({std::move(tensor), *description});
    return static_cast<Handle>(tensors_.size() - 1);
  }

  template <typename... Parts>
  void Trace(const Parts&... parts) const {
    if (trace_) std::cerr << tilefuzz::Legible(Cat(parts..., "\n"));
  }

  AnyTarget& target_;
  tilefuzz::TargetInfo info_;
  bool trace_;
  std::vector<Held> tensors_;  // Of the current case, by handle.
};

absl::StatusOr<std::unique_ptr<tilefuzz::Target>> Adapt(AnyTarget& target, bool trace) {
  Answer<tilefuzz::TargetInfo> info = FromPublic(Adapter::ClaimsOf(target));
  if (!info.ok()) return tilefuzz::Invalid(info.problem().message);
  return std::make_unique<Adapter>(target, *info, trace);
}

}  // namespace tilefuzz_v1
