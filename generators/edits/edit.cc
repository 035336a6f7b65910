#include "generators/edits/edit.h"

#include <algorithm>

#include "core/case/limits.h"
#include "generators/edits/case_checks.h"
#include "generators/edits/drop_axis.h"

namespace tilefuzz {
namespace {

void RenameInputs(Case& c, const std::string& from, const std::string& to) {
  for (Step& step : c.steps) std::ranges::replace(step.inputs, from, to);
}

// Makes one change to `c`, which began as `before`.
struct Changer {
  void operator()(const SetField& set) const {
    SetValue(c, set.field, set.value);
    const auto& [part, owner, argument, entry] = set.field;
    if (part == Part::kDType && IsBlockFloat(c.tensors[owner].spec.dtype) &&
        !Sets(Part::kLayout, owner)) {
      c.tensors[owner].spec.layout = Layout::kTile;
    }
    if (part == Part::kLayout && !c.tensors[owner].spec.tiled() && !Sets(Part::kDType, owner)) {
      c.tensors[owner].spec.dtype = RowMajorDType(c.tensors[owner].spec.dtype);
    }
  }

  void operator()(const DropDim& drop) const {
    const TracedStep step = Trace(before)[drop.step];
    WriteCall(c, drop.step, WithoutAxis(step.call, *step.op, drop.axis));
  }

  void operator()(const AddFirstDim& add) const {
    c.tensors[0].spec.shape.dims().Insert(0, add.size);
    for (const CaseField& field : FieldsOf(c, Part::kArgument)) {
      if (field.owner > 0) break;
      auto value = Get<ArgValue>(c, field);
      if (auto* pairs = std::get_if<Pairs>(&value)) pairs->insert(pairs->begin(), {0, 0});
      for (int64_t* axis : NumbersIn(value))
        *axis += NamesAxes(*field.argument) && *axis >= 0 ? 1 : 0;
      SetValue(c, field, value);
    }
  }

  void operator()(const DropInput& drop) const {
    std::vector<std::string>& inputs = c.steps[drop.step].inputs;
    inputs[drop.input].clear();
    const OpSpec& op = *FindOp(c.steps[drop.step].op);
    if (op.variadic && drop.input + 1 >= op.inputs.size())
      inputs.erase(inputs.begin() + static_cast<int64_t>(drop.input));
    while (inputs.back().empty()) inputs.pop_back();
  }

  void operator()(const DropConfig& drop) const {
    c.steps[drop.step].args.EraseConfig(drop.keyword);
  }

  void operator()(const DropStep& drop) const {
    const Step dropped = c.steps[drop.step];
    c.steps.erase(c.steps.begin() + static_cast<int64_t>(drop.step));
    for (const std::string& output : dropped.Outputs()) {
      if (c.FindTensor(output) == nullptr) RenameInputs(c, output, dropped.inputs[0]);
    }
  }

  void operator()(const SetCall& set) const { WriteCall(c, set.step, set.call); }

  void operator()(const ReplaceSteps& replace) const {
    c.steps = replace.steps;
    for (size_t s = 0; s < c.steps.size(); ++s) NameOutputs(c, s);
  }

  void operator()(const AddTensor& add) const {
    Input* const old = c.FindTensor(add.tensor.name);
    (old != nullptr ? *old : c.tensors.emplace_back()) = add.tensor;
  }

  void operator()(const Rename& rename) const {
    RenameInputs(c, rename.from, rename.to);
    if (Input* tensor = c.FindTensor(rename.from)) tensor->name = rename.to;
    for (Step& step : c.steps) {
      if (step.output == rename.from) step.output = rename.to;
      std::ranges::replace(step.later_outputs, rename.from, rename.to);
    }
    std::ranges::sort(c.tensors, {}, &Input::name);
  }

  bool Sets(Part part, size_t owner) const {
    return std::ranges::any_of(edit, [&](const EditAction& change) {
      const SetField* const set = std::get_if<SetField>(&change);
      return set != nullptr && set->field.part == part && set->field.owner == owner;
    });
  }

  Case& c;
  const Case& before;
  const Edit& edit;
};

bool IsPastLimits(const Dims& dims) {
  return dims.size() > kMaxRank || std::ranges::any_of(dims, [](int64_t dim) { return dim < 0; }) ||
         !CheckShapeLimits(Shape(dims)).ok();
}

// Such a case could not be read back once it is saved.
bool IsPastLimits(const Case& c) {
  return std::ranges::any_of(c.tensors,
                             [](const Input& x) {
                               return IsPastLimits(x.spec.shape.dims()) ||
                                      IsPastLimits(x.spec.memory.shard_shape);
                             }) ||
         std::ranges::any_of(c.steps, [](const Step& step) {
           return step.memory && IsPastLimits(step.memory->shard_shape);
         });
}

bool SameShapesAndLayouts(const Case& a, const Case& b) {
  return std::ranges::equal(a.tensors, b.tensors, [](const Input& x, const Input& y) {
    return x.spec.shape == y.spec.shape && x.spec.layout == y.spec.layout;
  });
}

std::string DescribeChange(const Case& c, const EditAction& change) {
  if (const auto* set = std::get_if<SetField>(&change)) {
    return Cat(NameOf(c, set->field), " ", set->value, " in place of ", GetValue(c, set->field));
  }
  if (const auto* drop = std::get_if<DropDim>(&change)) {
    return Cat("dim ", drop->axis, " of ", Trace(c)[drop->step].call.shape(0), " dropped");
  }
  if (const auto* add = std::get_if<AddFirstDim>(&change))
    return Cat("a new first dim of ", add->size);
  if (const auto* drop = std::get_if<DropInput>(&change)) return Cat("no input ", drop->input);
  if (const auto* drop = std::get_if<DropConfig>(&change)) return Cat("no ", drop->keyword);
  return "other calls";
}

}  // namespace

Case Apply(const Case& c, const Edit& edit, Repair repair) {
  Case changed = c;
  for (const EditAction& change : edit) std::visit(Changer{changed, c, edit}, change);
  if (IsPastLimits(changed)) return c;
  return RepairCase(changed, c, repair) && !IsPastLimits(changed) ? changed : c;
}

std::vector<Case> ApplyWithEachRepair(const Case& c, const Edit& edit) {
  const bool was_valid = Trace(c).back().inferred.ok();
  std::vector<Case> cases;
  for (const Shards shards : {Shards::kKeep, Shards::kRefit}) {
    if (!was_valid) cases.push_back(Apply(c, edit, {shards, Calls::kRepair}));
    const Case& changed = cases.emplace_back(Apply(c, edit, {shards}));
    const bool asks_for_shards = std::ranges::any_of(
        changed.steps, [](const Step& step) { return step.memory && step.memory->sharded(); });
    const bool has_shards = std::ranges::any_of(
        changed.tensors, [](const Input& tensor) { return tensor.spec.memory.sharded(); });
    if (!asks_for_shards && (!has_shards || SameShapesAndLayouts(cases[0], c))) break;
  }
  return cases;
}

std::string Describe(const Case& c, const Edit& edit) {
  std::vector<std::string> changes;
  for (const EditAction& change : edit) changes.push_back(DescribeChange(c, change));
  return Join(changes, ", and ");
}

}  // namespace tilefuzz
