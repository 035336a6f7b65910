#include "generators/network_calls.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/numbers.h"
#include "core/case/limits.h"
#include "generators/edits/bring_up.h"
#include "generators/edits/nearby.h"
#include "ops/spec/call_note.h"

namespace tilefuzz {
namespace {

struct NamedSize {
  std::string name;
  int64_t size = 0;
};

absl::StatusOr<std::vector<NamedSize>> ParseSizes(const std::vector<std::string>& texts) {
  std::vector<NamedSize> sizes;
  int64_t product = 1;
  for (const std::string& text : texts) {
    const size_t equals = text.find('=');
    NamedSize named = {text.substr(0, equals)};
    if (equals == std::string::npos || equals == 0 ||
        !absl::SimpleAtoi(text.substr(equals + 1), &named.size) || named.size < 1)
      return Invalid('"', text, "\" is not NAME=SIZE, such as seq=128");
    if (named.size > kMaxDim / product) return Invalid("the sizes multiply to over ", kMaxDim);
    product *= named.size;
    if (const auto same = std::ranges::find(sizes, named.size, &NamedSize::size);
        same != sizes.end())
      return Invalid(same->name, " and ", named.name, " are both ", named.size,
                     ", so their dims cannot be told apart; record the calls with different sizes");
    sizes.push_back(std::move(named));
  }
  return sizes;
}

// Scales each dim that holds the size, or the product of all sizes. Many dims are 1, so that size
// is only taken to be the first dim of the first input.
Case WithSize(const Case& call, const NamedSize& named, int64_t product, int64_t size) {
  Case c = call;
  for (const Input& tensor : call.tensors) {
    const Shape& shape = tensor.spec.shape;
    const bool is_first = tensor.name == call.steps[0].inputs[0];
    const bool is_flat = shape.rank() >= 2 && shape.height() == product && shape.planes() == 1 &&
                         product > named.size;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const bool leads_with_one = is_first && shape[0] == 1;
      const bool holds_size =
          shape[axis] == named.size && (named.size > 1 || (is_first && axis == 0));
      const bool holds_product = is_flat && axis == shape.rank() - 2 &&
                                 (named.size > 1 || !leads_with_one) &&
                                 (is_first || named.size > 1);
      const Input* now = c.FindTensor(tensor.name);
      // A repair may have resized it already.
      if ((!holds_size && !holds_product) || now == nullptr ||
          now->spec.shape.rank() != shape.rank() || now->spec.shape[axis] != shape[axis])
        continue;
      c = Apply(c, ResizeAlike(c, now->spec.shape, axis, shape[axis] / named.size * size),
                {.calls = Calls::kRepair});
    }
  }
  return c;
}

absl::Status AddOtherSizes(const std::vector<NamedSize>& sizes, std::vector<Case>& calls) {
  int64_t product = 1;
  for (const NamedSize& named : sizes) product *= named.size;
  const size_t given = calls.size();
  for (const NamedSize& named : sizes) {
    const size_t before = calls.size();
    for (size_t i = 0; i < given; ++i) {
      if (!CallNoteOf(calls[i]).of.empty()) continue;
      for (const int64_t size : SizesToTry(named.size)) {
        Case c = WithSize(calls[i], named, product, size);
        if (ToString(c) == ToString(calls[i])) continue;
        SetCallNote(c, {.of = c.name, .change = named.name, .to = Cat(size)});
        calls.push_back(std::move(c));
      }
    }
    if (calls.size() == before)
      return Invalid("no call has a dim that holds ", named.name, "=", named.size);
  }
  return absl::OkStatus();
}

std::string TextWithoutData(Case c) {
  for (Input& tensor : c.tensors) tensor.data = {};
  return ToString(c);
}

}  // namespace

absl::StatusOr<std::vector<Case>> NetworkCalls(std::vector<Case> saved,
                                               const std::vector<std::string>& sizes) {
  std::vector<Case> calls;
  std::set<std::string> recorded;
  std::set<std::string> names;
  std::map<std::string, std::string> latest_names;  // Two files may use the same ones.
  for (Case& c : saved) {
    CallNote note = CallNoteOf(c);
    if (note.alone) {
      note.alone->name = c.name;
      note.alone->source = c.source;
      c = *std::move(note.alone);
    }
    if (note.function.starts_with("ttnn") && !recorded.insert(TextWithoutData(c)).second) continue;
    c.notes.clear();
    if (!note.change.empty() && latest_names.contains(note.of)) {
      SetCallNote(c, {.of = latest_names[note.of], .change = note.change, .to = note.to});
    } else {
      const std::string name = c.name;
      for (int n = 2; !names.insert(c.name).second; ++n) c.name = Cat(name, "~", n);
      latest_names[name] = c.name;
    }
    calls.push_back(std::move(c));
  }
  ASSIGN_OR_RETURN(const std::vector<NamedSize> named, ParseSizes(sizes));
  RETURN_IF_ERROR(AddOtherSizes(named, calls));
  return calls;
}

}  // namespace tilefuzz
