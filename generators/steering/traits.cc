#include "generators/steering/traits.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "core/derived.h"
#include "features/arg_features.h"
#include "features/conditions.h"
#include "features/features.h"

namespace tilefuzz {
namespace {

struct Row {
  std::string name;
  // They exclude each other. If there are none, `name` is a feature, and each of its words is one.
  std::vector<std::string> conditions;
  std::vector<std::string> labels;
  // It is about the first input's placement, which is unknown if an earlier op chose it.
  bool of_placement = false;
};

Row OfPlacement(Row row) {
  row.of_placement = true;
  return row;
}

Row Either(const std::string& name, const std::string& given, const std::string& condition) {
  return {name, {Cat(given, " && ", condition), Cat(given, " && !", condition)}};
}

Row Side(const std::string& side) {
  return {side,
          {Cat(side, " == 1"), Cat(side, " > 1 && ", side, " < 32"), Cat(side, " == 32"),
           Cat(side, " > 32 && ", side, " % 32 == 0"), Cat(side, " > 32 && ", side, " % 32 != 0")}};
}

std::vector<Row> MatrixRows() {
  return {
      {"rank",
       {"rank == 0", "rank == 1", "rank == 2", "rank == 3", "rank == 4", "rank == 5", "rank > 5"},
       {"0", "1", "2", "3", "4", "5", "6+"}},
      {"alignment",
       {"h % 32 == 0 && w % 32 == 0", "h % 32 == 0 && w % 32 != 0", "!(h % 32 == 0) && w % 32 == 0",
        "!(h % 32 == 0 || w % 32 == 0)"},
       {"h and w", "h only", "w only", "neither"}},
      {"layout"},
      {"dtype"},
      OfPlacement({"strategy"}),
      OfPlacement({"orientation"})};
}

std::vector<Row> FirstInputRows() {
  return {
      Side("h"),
      Side("w"),
      {"batch", {"batch == 1", "batch > 1"}},
      {"elements",
       {"empty", "elements > 0 && elements <= 1024", "elements > 1024 && elements <= 8192",
        "elements > 8192"}},
      {"row bytes",
       {"layout == row_major && row_bytes % 32 == 0", "layout == row_major && row_bytes % 32 == 16",
        "layout == row_major && row_bytes % 16 != 0"}},
      {"padding",
       {"padding == 0", "padding != 0 && padding - padding == 0", "padding in [nan, inf, -inf]"}},
      {"data"},
      {"source", {"!has(data)"}},
      OfPlacement({"buffer"}),
      OfPlacement({"grid",
                   {"cores == 1", "cores > 1 && cores < grid_w * grid_h",
                    "cores > 1 && cores == grid_w * grid_h && (grid_w == 1 || grid_h == 1)",
                    "cores == grid_w * grid_h && grid_w > 1 && grid_h > 1"}}),
      OfPlacement(Either("uneven", "shards > 0", "uneven")),
      OfPlacement({"spare cores", {"spare_cores == 0", "spare_cores > 0"}})};
}

std::vector<Row> OtherTensorRows() {
  return {{"inputs", {"inputs == 1", "inputs == 2", "inputs > 2"}},
          Either("broadcast", "inputs > 1", "broadcast"),
          OfPlacement(Either("same memory", "inputs > 1", "same_memory")),
          {"in1.dtype"},
          {"in1.layout"},
          {"in1.buffer"},
          {"in1.strategy"},
          {"out.dtype"},
          {"out.buffer"},
          {"out.strategy"},
          {"out.orientation"}};
}

// Of a list only the last entry counts, since that one usually cuts across tiles and rows.
std::vector<Row> ArgumentRows(const OpSpec& op, const ArgSpec& arg) {
  const std::string name = FeatureOfArgument(op, arg);
  const std::string last = FindFeature(name)->list ? Cat(name, "[-1]") : name;
  const Row axis = {name,
                    {Cat(last, " >= rank - 1"), Cat(last, " == rank - 2"), Cat(last, " < rank - 2"),
                     Cat("!has(", name, ")")}};
  switch (arg.kind) {
    case ArgKind::kWord:
      return {{name}};
    case ArgKind::kBool:
      return {{name, {name, Cat("!", name)}}};
    case ArgKind::kNumber:
      return {{name, {Cat(name, " == 0"), Cat(name, " != 0")}}};
    case ArgKind::kAxis:
    case ArgKind::kNewAxis:
      return {axis};
    case ArgKind::kAxes:
      return {axis, {Cat("len(", name, ")"), {Cat("len(", name, ") > 1")}}};
    default:
      return {{name,
               {Cat(last, " == 0"), Cat(last, " == 1"), Cat(last, " > 1 && ", last, " % 32 == 0"),
                Cat(last, " > 1 && ", last, " % 32 != 0")}}};
  }
}

// Of its configs' fields, or of its own arguments and sizes.
std::vector<Row> RowsOfOp(const OpSpec& op, bool of_configs) {
  std::vector<Row> rows;
  for (const ArgSpec& arg : op.args) {
    if (ConfigKeywordOf(arg.name).empty() != of_configs)
      std::ranges::move(ArgumentRows(op, arg), std::back_inserter(rows));
  }
  if (of_configs) return rows;
  for (const std::string& size : SizeFeaturesOf(op)) rows.push_back(Side(size));
  return rows;
}

// Finds which trait of a row a step has.
struct Reader {
  Aspect aspect;
  bool of_placement = false;
  const Feature* words = nullptr;
  std::vector<Expression> conditions;

  std::optional<Trait> Read(const StepView& step) const {
    size_t i = 0;
    if (words == nullptr) {
      while (i < conditions.size() && !Holds(conditions[i], step)) ++i;
    } else if (const MaybeValue value = words->value(step)) {
      const auto& all = words->type.words;
      i = std::ranges::find(all, std::get<std::string_view>(*value)) - all.begin();
    } else {
      return std::nullopt;
    }
    return i < aspect.traits.size() ? std::optional(aspect.traits[i]) : std::nullopt;
  }
};

class Table {
 public:
  // The traits of `earlier` keep their positions, which sets of pairs may hold.
  explicit Table(const Table* earlier) {
    for (size_t i = 0; earlier != nullptr && i < earlier->names.size(); ++i)
      Intern(earlier->names[i]);
    for (const Row& row : MatrixRows()) matrix.push_back(shared.emplace_back(Compile(row)).aspect);
    if (earlier == nullptr && names.size() != kMatrixTraits)
      throw std::logic_error("kMatrixTraits is out of date");
    // The built-in ops come first, so that their sets of pairs stay small.
    AddTraitsOfOps(BuiltInOps());
    for (const std::vector<Row>& rows : {FirstInputRows(), OtherTensorRows()}) {
      for (const Row& row : rows) shared.push_back(Compile(row));
    }
    for (const OpSpec& op : BuiltInOps()) AddReadersOf(op, /*of_its_configs=*/false);
    AddTraitsOfOps(AllOps().subspan(BuiltInOps().size()));
    for (const OpSpec& op : AllOps()) {
      if (!op.built_in) AddReadersOf(op, /*of_its_configs=*/false);
      AddReadersOf(op, /*of_its_configs=*/true);
    }
  }

  std::vector<std::string> names;
  std::map<std::string, Trait, std::less<>> by_name;
  std::vector<Aspect> matrix;
  std::vector<Reader> shared;
  // In the order of AllOps().
  Traits of_ops;
  std::vector<std::vector<const Reader*>> of_arguments;
  std::vector<std::vector<const Reader*>> of_configs;

 private:
  void AddTraitsOfOps(std::span<const OpSpec> ops) {
    for (const OpSpec& op : ops) of_ops.push_back(Intern(Cat("op == ", op.name)));
  }

  void AddReadersOf(const OpSpec& op, bool of_its_configs) {
    std::vector<const Reader*>& readers =
        (of_its_configs ? of_configs : of_arguments).emplace_back();
    for (const Row& row : RowsOfOp(op, of_its_configs)) {
      auto [entry, is_new] = compiled_.try_emplace(Cat(row.name, Join(row.conditions)));
      if (is_new) entry->second = Compile(row);
      readers.push_back(&entry->second);
    }
  }

  Trait Intern(const std::string& name) {
    const auto [entry, is_new] = by_name.try_emplace(name, names.size());
    if (is_new) names.push_back(name);
    return entry->second;
  }

  Reader Compile(const Row& row) {
    Reader reader = {{row.name, {}, row.labels}, row.of_placement};
    for (const std::string& condition : row.conditions) {
      reader.conditions.push_back(ParseCondition(condition).value());
      reader.aspect.traits.push_back(Intern(condition));
    }
    if (!row.conditions.empty()) return reader;
    reader.words = FindFeature(row.name);
    for (const std::string_view word : reader.words->type.words) {
      reader.aspect.traits.push_back(Intern(Cat(row.name, " == ", word)));
      reader.aspect.labels.emplace_back(word);
    }
    return reader;
  }

  std::map<std::string, Reader> compiled_;  // Many ops have the same rows.
};

const Table& TheTable() {
  static Derived<Table> table;
  return table.Get(AllOps().data(), [](const Table* earlier) { return Table(earlier); });
}

bool PlacementIsKnown(const StepView& step) {
  const std::optional<OutputPosition> made = step.c.FindOutput(step.c.steps[step.index].inputs[0]);
  if (!made) return true;
  const std::optional<MemoryConfig>& memory = step.c.steps[made->step].memory;
  return memory && !memory->open_shards();
}

}  // namespace

const std::vector<std::string>& TraitNames() { return TheTable().names; }

std::optional<Trait> FindTrait(std::string_view name) {
  const auto& by_name = TheTable().by_name;
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Trait> TraitOfOp(std::string_view op) { return FindTrait(Cat("op == ", op)); }

const std::vector<Aspect>& MatrixAspects() { return TheTable().matrix; }

Traits TraitsOf(const StepView& step) {
  const Table& table = TheTable();
  const size_t op = step.traced.op->position;
  const bool placed = PlacementIsKnown(step);
  Traits traits;
  traits.reserve(1 + table.shared.size() + table.of_arguments[op].size());
  traits.push_back(table.of_ops[op]);
  const auto read = [&](const Reader& reader) {
    if (reader.of_placement && !placed) return;
    if (const std::optional<Trait> trait = reader.Read(step)) traits.push_back(*trait);
  };
  std::ranges::for_each(table.shared, read);
  for (const Reader* reader : table.of_arguments[op]) read(*reader);
  if (!step.traced.call.args.HasConfig()) return traits;
  for (const Reader* reader : table.of_configs[op]) read(*reader);
  return traits;
}

}  // namespace tilefuzz
