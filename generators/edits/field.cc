#include "generators/edits/field.h"

#include <algorithm>

#include "features/tensor_features.h"

namespace tilefuzz {
namespace {

// Calls `visit` on the member of the case that the field stands for. Not for arguments.
auto VisitMember(auto& c, const CaseField& field, const auto& visit) {
  if (field.part == Part::kShapesOnly) return visit(c.shapes_only);
  if (field.part == Part::kStaleMemory) return visit(c.stale_memory);
  if (field.part == Part::kOutputDType) return visit(c.steps[field.owner].dtype);
  if (field.part == Part::kOutputMemory) return visit(c.steps[field.owner].memory);
  if (field.part == Part::kPreallocated) return visit(c.steps[field.owner].preallocated);
  auto& [name, spec, padding, data] = c.tensors[field.owner];
  switch (field.part) {
    case Part::kShape:
      return field.entry ? visit(*(spec.shape.dims().begin() + *field.entry)) : visit(spec.shape);
    case Part::kDType:
      return visit(spec.dtype);
    case Part::kLayout:
      return visit(spec.layout);
    case Part::kMemory:
      return field.entry ? visit(*(spec.memory.shard_shape.end() + *field.entry))
                         : visit(spec.memory);
    case Part::kOrientation:
      return visit(spec.memory.orientation);
    case Part::kPadding:
      return visit(padding);
    default:
      return visit(data);
  }
}

template <typename T>
FieldValue ReadMember(const T& member) {
  return member;
}
template <typename T>
FieldValue ReadMember(const std::optional<T>& member) {
  return member ? FieldValue(*member) : Unset();
}

template <typename T>
void WriteMember(T& member, const FieldValue& value) {
  member = std::get<T>(value);
}
template <typename T>
void WriteMember(std::optional<T>& member, const FieldValue& value) {
  member = std::holds_alternative<Unset>(value) ? std::nullopt : std::optional(std::get<T>(value));
}

ArgValue WholeArgument(const Case& c, const CaseField& field) {
  const Args& args = c.steps[field.owner].args;
  return args.Has(field.argument->name) ? args.Value(field.argument->name) : ArgValue();
}

// That of the tensor's features; or its name, if the last step does not read it.
std::string PrefixOf(const Case& c, const Input& tensor) {
  const std::vector<std::string>& inputs = c.steps.back().inputs;
  const auto input = std::ranges::find(inputs, tensor.name);
  return input == inputs.end() ? Cat(tensor.name, ".") : InputPrefix(input - inputs.begin());
}

}  // namespace

std::vector<CaseField> FieldsOf(const Case& c, Part part) {
  if (part >= Part::kShapesOnly) return {{part}};
  std::vector<CaseField> fields;
  for (size_t i = 0; i < (part < Part::kArgument ? c.tensors.size() : c.steps.size()); ++i) {
    if (part != Part::kArgument) {
      fields.push_back({part, i});
      continue;
    }
    for (const ArgSpec& arg : FindOp(c.steps[i].op)->args) fields.push_back({part, i, &arg});
  }
  return fields;
}

FieldValue GetValue(const Case& c, const CaseField& field) {
  if (field.part != Part::kArgument) {
    return VisitMember(c, field, [](const auto& member) { return ReadMember(member); });
  }
  ArgValue whole = WholeArgument(c, field);
  return field.entry ? FieldValue(*NumbersIn(whole).at(*field.entry)) : FieldValue(whole);
}

void SetValue(Case& c, const CaseField& field, const FieldValue& value) {
  if (field.part != Part::kArgument) {
    return VisitMember(c, field, [&](auto& member) { WriteMember(member, value); });
  }
  ArgValue whole = field.entry ? WholeArgument(c, field) : std::get<ArgValue>(value);
  if (field.entry) *NumbersIn(whole).at(*field.entry) = std::get<int64_t>(value);
  Args& args = c.steps[field.owner].args;
  args.Set(field.argument->name, std::move(whole));
  if (!args.Has(field.argument->name)) args.Erase(field.argument->name);
}

std::string NameOf(const Case& c, const CaseField& field) {
  constexpr std::array kNames = {
      "shape", "dtype",     "layout",     "memory",       "orientation", "padding",     "data",
      "args.", "out.dtype", "out.memory", "preallocated", "shapes_only", "stale_memory"};
  std::string name = kNames[static_cast<size_t>(field.part)];
  const std::string index = field.entry ? Cat("[", *field.entry, "]") : "";
  if (field.part == Part::kArgument) {
    return Cat(name, field.argument->name, field.argument->kind == ArgKind::kInt ? "" : index);
  }
  if (field.part > Part::kArgument) return name;
  const Input& tensor = c.tensors[field.owner];
  if (field.entry && field.part == Part::kMemory) {
    name = *field.entry == -1 ? "shard_w" : "shard_h";
  } else if (field.entry) {
    const int from_end = tensor.spec.shape.rank() - *field.entry;
    name = from_end > 2 ? name + index : from_end == 2 ? "h" : "w";
  }
  return PrefixOf(c, tensor) + name;
}

std::string ToString(const FieldValue& value) {
  return std::visit(
      []<typename T>(const T& held) -> std::string {
        if constexpr (std::same_as<T, Unset>) {
          return "the op's choice";
        } else if constexpr (std::same_as<T, Data>) {
          return Cat(held.kind);
        } else {
          return Cat(held);
        }
      },
      value);
}

std::vector<NumberField> NumberFieldsOf(const Case& c) {
  std::vector<NumberField> numbers;
  for (size_t t = 0; t < c.tensors.size(); ++t) {
    const Shape& shape = c.tensors[t].spec.shape;
    const Dims& shard = c.tensors[t].spec.memory.shard_shape;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
      numbers.push_back(
          {{Part::kShape, t, nullptr, axis}, shape[axis], 1, axis >= shape.rank() - 2});
    }
    for (int side = -1; side >= -std::min(shard.size(), 2); --side) {
      numbers.push_back({{Part::kMemory, t, nullptr, side}, shard[side]});
    }
  }
  for (CaseField field : FieldsOf(c, Part::kArgument)) {
    if (field.owner + 1 < c.steps.size() || NamesAxes(*field.argument)) continue;
    ArgValue value = WholeArgument(c, field);
    for (int i = 0; const int64_t* number : NumbersIn(value)) {
      field.entry = i++;
      numbers.push_back({field, *number, 0});
    }
  }
  return numbers;
}

std::vector<int64_t*> NumbersIn(ArgValue& value) {
  std::vector<int64_t*> numbers;
  if (auto* number = std::get_if<int64_t>(&value)) numbers.push_back(number);
  if (auto* list = std::get_if<Dims>(&value)) {
    for (int64_t& entry : *list) numbers.push_back(&entry);
  }
  if (auto* pairs = std::get_if<Pairs>(&value)) {
    for (auto& [before, after] : *pairs) numbers.insert(numbers.end(), {&before, &after});
  }
  return numbers;
}

}  // namespace tilefuzz
