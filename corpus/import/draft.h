// Builds a case from one recorded call: reads the call's arguments and collects steps.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/case/case.h"
#include "corpus/import/formats.h"

namespace tilefuzz::importing {

// Thrown, with the reason, where a call cannot become a case.
class LeftOut : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename... Parts>
[[noreturn]] void LeaveOut(const Parts&... parts) {
  throw LeftOut(Cat(parts...));
}

// One argument, which may be absent. Reading it as the wrong type throws LeftOut.
class CallArg {
 public:
  CallArg(std::string name, const Value* value) : name_(std::move(name)), value_(value) {}

  bool present() const { return value_ != nullptr && !value_->is_none(); }
  template <typename T>
  const T* If() const {
    return present() ? value_->As<T>() : nullptr;
  }
  template <typename T>
  const T& As(std::string_view wanted) const {
    if (const T* held = If<T>()) return *held;
    Fail(wanted);
  }

  double Number() const { return As<double>("a number"); }
  double Number(double absent) const { return present() ? Number() : absent; }
  bool Flag(bool absent = false) const { return Number(absent ? 1 : 0) != 0; }
  // Saturates at kMaxDim, since "to the end" is written as the largest integer.
  int64_t Int() const;
  int64_t Int(int64_t absent) const { return present() ? Int() : absent; }
  std::vector<CallArg> Items() const;
  // A bare number is a list of one.
  Dims List() const;
  // Expands to `axes` entries, from a full list, a single value or the default `absent`.
  Dims PerAxis(int axes, const Dims& absent) const;
  TracedTensor Tensor() const;

 private:
  [[noreturn]] void Fail(std::string_view wanted) const;

  std::string name_;
  const Value* value_;
};

using NamedArgs = std::initializer_list<Args::Map::value_type>;

class Draft {
 public:
  static constexpr int kByNameOnly = -1;

  explicit Draft(const RecordedCall& call) : call_(call), read_(call.arguments.size()) {}

  // The argument with one of these names, or else the one passed at that position.
  CallArg Get(int position, std::initializer_list<std::string_view> names);
  // The same, or else the first positional one of this type that has not been read.
  template <typename T>
  CallArg Find(std::initializer_list<std::string_view> names) {
    CallArg named = Get(kByNameOnly, names);
    for (size_t i = 0; i < read_.size() && !named.present(); ++i) {
      const Argument& argument = call_.arguments[i];
      if (!read_[i] && argument.name.empty() && argument.value.As<T>()) return Read(i, names);
    }
    return named;
  }
  // The argument of that name, or else the first unread positional one whose text has `marker`.
  CallArg FindText(std::string_view name, std::string_view marker);
  // The tensor that the op works on.
  CallArg First();
  // The recorded output shape, if the trace lacks the argument `lost`. Otherwise null.
  const Shape* OutputShapeFor(const CallArg& lost) const;

  // These give the new tensor's name.
  std::string AddTensor(const TensorSpec& spec, std::optional<double> constant = {});
  std::string AddTensor(const TracedTensor& tensor);
  std::string AddStep(std::string_view op, std::vector<std::string> inputs, NamedArgs args = {});
  // A tensor, or a number as a tensor of rank 0 with the dtype and layout of `like`.
  std::string AddOperand(const CallArg& operand, const TensorSpec& like);
  // Adds one step on the first argument.
  void Apply(std::string_view op, NamedArgs args = {});

  // Records how the case differs from the call.
  void NoteDifference(std::string how);
  // Records each unread argument that may have had an effect.
  void NoteUnreadArguments();

  Case& built() { return case_; }
  // By the tensor's name.
  const std::map<std::string, TensorOrigin>& origins() const { return origins_; }
  const std::vector<std::string>& differences() const { return differences_; }
  // How many of them say that something of the call is missing, or was guessed.
  int64_t losses() const;

 private:
  CallArg Read(size_t index, std::initializer_list<std::string_view> names);

  const RecordedCall& call_;
  std::vector<bool> read_;
  Case case_;
  std::map<std::string, TensorOrigin> origins_;
  std::vector<std::string> differences_;
};

}  // namespace tilefuzz::importing
