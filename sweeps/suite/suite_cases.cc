#include "sweeps/suite/suite_cases.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/file.h"
#include "core/hash.h"
#include "corpus/case_files.h"
#include "generators/network_calls.h"
#include "generators/resized.h"
#include "ops/spec/op_patterns.h"
#include "ops/spec/write_case.h"
#include "properties/check.h"
#include "targets/target_names.h"

namespace tilefuzz {
namespace {

std::string HashOf(const std::vector<Case>& cases) {
  uint64_t hash = 0;
  for (const Case& c : cases) hash = StableHash(Cat(hash, ToJsonLine(ToJson(c))));
  return Cat(hash);
}

// The hashes of a setting's several files follow each other.
absl::Status HashFile(const std::string& setting, const std::string& path, SuiteInputs& inputs) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  inputs.hashes[setting] += Cat(StableHash(text));
  return absl::OkStatus();
}

absl::Status LoadDrawing(const Suite& suite, SuiteInputs& inputs) {
  GeneratorSettings& drawing = inputs.drawing = {
      .ops = suite.ops, .max_elements = MaxElements(suite), .shapes_only = suite.shapes_only};
  RETURN_IF_ERROR(Within("--op", CheckOpWords(suite.ops)));
  if (!suite.where.empty()) {
    absl::StatusOr<Expression> where = ParseCondition(suite.where);
    RETURN_IF_ERROR(Within("--where", where.status()));
    drawing.where = *std::move(where);
  }
  if (!suite.chip.empty()) {
    absl::StatusOr<Chip> chip = LoadChip(suite.chip);
    RETURN_IF_ERROR(Within("chip", chip.status()));
    drawing.chip = *std::move(chip);
    drawing.chip_reference = suite.chip;
  }
  inputs.chips[drawing.chip_reference] = drawing.chip;
  return absl::OkStatus();
}

// Drawn cases have one chip. Unless the suite names it, it is the largest that these cases name.
absl::Status LoadAround(const Suite& suite, SuiteInputs& inputs) {
  GeneratorSettings& drawing = inputs.drawing;
  ASSIGN_OR_RETURN(drawing.around, LoadCases(suite.around));
  inputs.hashes["around"] = HashOf(drawing.around);
  absl::StatusOr<std::vector<Case>> calls = NetworkCalls(std::move(drawing.around), suite.vary);
  RETURN_IF_ERROR(Within("--vary", calls.status()));
  drawing.around = *std::move(calls);
  for (const Case& c : drawing.around) {
    if (!suite.chip.empty() || c.chip == drawing.chip_reference) continue;
    ASSIGN_OR_RETURN(Chip chip, LoadChip(c.chip));
    if (&c != drawing.around.data() && chip.cores() <= drawing.chip.cores()) continue;
    inputs.chips[c.chip] = drawing.chip = std::move(chip);
    drawing.chip_reference = c.chip;
  }
  return absl::OkStatus();
}

bool IsWanted(const Case& c, const GeneratorSettings& wanted) {
  const auto has_wanted_op = [&](const Step& step) { return AnySelects(wanted.ops, step.op); };
  return std::ranges::all_of(c.steps, has_wanted_op) &&
         (!wanted.where || HoldsAtEnd(*wanted.where, c));
}

absl::Status LoadCorpus(const Suite& suite, SuiteInputs& inputs) {
  ASSIGN_OR_RETURN(inputs.saved, LoadCases(suite.corpus));
  inputs.hashes["corpus"] = HashOf(inputs.saved);
  std::erase_if(inputs.saved, [&](const Case& c) { return !IsWanted(c, inputs.drawing); });
  for (Case& c : inputs.saved) {
    c.shapes_only |= suite.shapes_only;
    if (!suite.chip.empty()) c.chip = suite.chip;
    if (inputs.chips.contains(c.chip)) continue;
    absl::StatusOr<Chip> chip = LoadChip(c.chip);
    RETURN_IF_ERROR(Within(Cat(c.name, ": chip"), chip.status()));
    inputs.chips[c.chip] = *std::move(chip);
  }
  return absl::OkStatus();
}

absl::Status LoadKnown(const Suite& suite, SuiteInputs& inputs) {
  ASSIGN_OR_RETURN(inputs.known, LoadKnownIssues(suite.known));
  for (const std::string& source : suite.known) {
    if (source == kTtnnIssues) {
      inputs.hashes["known"] += source;  // The release of tilefuzz says what it holds.
    } else {
      RETURN_IF_ERROR(HashFile("known", source, inputs));
    }
  }
  return absl::OkStatus();
}

// A file may be named by a flag or by a sweep, so its error starts with the word that both use.
absl::StatusOr<SuiteInputs> LoadFiles(const Suite& suite) {
  SuiteInputs inputs;
  for (const std::string& path : suite.target.op_files)
    RETURN_IF_ERROR(HashFile("op_files", path, inputs));
  inputs.names_chip = !suite.chip.empty() || !suite.corpus.empty() || !suite.around.empty();
  RETURN_IF_ERROR(LoadDrawing(suite, inputs));
  if (HasExtension(suite.chip, ".json")) RETURN_IF_ERROR(HashFile("chip", suite.chip, inputs));
  if (!suite.corpus.empty()) RETURN_IF_ERROR(Within("corpus", LoadCorpus(suite, inputs)));
  if (!suite.around.empty()) RETURN_IF_ERROR(Within("around", LoadAround(suite, inputs)));
  if (suite.around.empty() && suite.corpus.empty() && !suite.vary.empty())
    return Invalid("--vary needs --around");
  RETURN_IF_ERROR(Within("known", LoadKnown(suite, inputs)));
  if (IsPythonFile(suite.target.name)) {
    RETURN_IF_ERROR(Within("target", HashFile("target", suite.target.name, inputs)));
  }
  return inputs;
}

// A run that never calls what its op files describe must not pass for a check of that.
absl::Status CheckOpFilesAreUsed(const Suite& suite, const TargetInfo& target) {
  ASSIGN_OR_RETURN(const std::vector<std::string> described, LoadOpFiles(suite.target));
  const auto is_used = [&](const std::string& op) {
    return std::ranges::count(target.ops, op) > 0 &&
           (!FindOp(op)->built_in || target.takes_configs);
  };
  if (described.empty() || !suite.ops.empty() || !suite.corpus.empty() ||
      std::ranges::any_of(described, is_used))
    return absl::OkStatus();
  return Invalid("--op-file: ", target.name, " has none of what is described (", Join(described),
                 "); name a --target that has, such as ttnn-sim");
}

absl::Status LacksOp(const TargetInfo& target, const std::string& word) {
  constexpr size_t kMostListed = 80;
  const std::string lacks = Cat(target.name, " has no op named ", word);
  if (const auto why = target.left_out.find(word); why != target.left_out.end())
    return Invalid(lacks, ": ", why->second);
  if (target.ops.size() > kMostListed)
    return Invalid(lacks, "; `tilefuzz list ops --target` names those that it has");
  return Invalid(lacks, "; it has ", Join(target.ops));
}

// The target's ops that the words select.
absl::StatusOr<std::vector<std::string>> SelectOps(const std::vector<std::string>& words,
                                                   const TargetInfo& target) {
  if (words.empty()) return target.ops;
  std::vector<std::string> ops;
  for (const std::string& word : words) {
    const auto is_selected = [&](const std::string& op) { return Selects(word, *FindOp(op)); };
    if (std::ranges::none_of(target.ops, is_selected)) return LacksOp(target, word);
    for (const std::string& op : target.ops) {
      if (is_selected(op) && std::ranges::count(ops, op) == 0) ops.push_back(op);
    }
  }
  return ops;
}

}  // namespace

absl::StatusOr<SuiteInputs> LoadInputs(const Suite& suite) {
  RETURN_IF_ERROR(PropertiesNamed(suite.properties).status());
  RETURN_IF_ERROR(CheckTargetChoice(suite.target));
  RETURN_IF_ERROR(LoadOpFiles(suite.target).status());
  return WithOpsOfTarget(suite.target, [&] { return LoadFiles(suite); });
}

absl::StatusOr<Generator> GeneratorFor(GeneratorSettings settings, const TargetPool& pool) {
  const TargetInfo& target = pool.info();
  ASSIGN_OR_RETURN(settings.ops, SelectOps(settings.ops, target));
  settings.domain = pool.domain();
  settings.special_values = target.precision.special_values;
  settings.coarse_sums = HasCoarseSums(target.precision);
  settings.invalid_placements = target.validates_placement;
  settings.huge_shapes = target.takes_large_shapes || !target.computes_values;
  settings.extras = {target.takes_configs, target.takes_preallocated_outputs, target.chooses_shards,
                     target.shipped_configs};
  // Poison in every case shows more than drawn values do.
  settings.stale_memory =
      target.fills_free_memory && target.computes_values && !target.poisons_free_memory;
  return Generator::Make(std::move(settings));
}

absl::StatusOr<std::unique_ptr<SuiteCases>> SuiteCases::Make(const Suite& suite, SuiteInputs inputs,
                                                             uint64_t seed,
                                                             const TargetPool& pool) {
  RETURN_IF_ERROR(CheckOpFilesAreUsed(suite, pool.info()));
  for (const Case& c : inputs.saved) {
    RETURN_IF_ERROR(Within(Cat("corpus: ", c.name), CheckLimits(c, !pool.info().computes_values)));
  }
  if (const std::string& chip = pool.info().chip; !inputs.names_chip && !chip.empty()) {
    ASSIGN_OR_RETURN(inputs.drawing.chip, LoadChip(chip));
    inputs.drawing.chip_reference = chip;
    inputs.chips[chip] = inputs.drawing.chip;
  }
  // Saved cases may meet a condition that no drawn one does.
  if (!suite.corpus.empty()) inputs.drawing.where.reset();
  ASSIGN_OR_RETURN(Generator generator, GeneratorFor(inputs.drawing, pool));
  return std::make_unique<SuiteCases>(suite, std::move(inputs), std::move(generator), seed);
}

SuiteCases::SuiteCases(const Suite& suite, SuiteInputs inputs, Generator generator, uint64_t seed)
    : are_saved_(!suite.corpus.empty()),
      inputs_(std::move(inputs)),
      generator_(std::move(generator)),
      stream_(generator_, seed, suite.steering) {}

std::string SuiteCases::DeviceChip() const {
  const std::string& chip = drawing().chip_reference;
  return inputs_.names_chip || chip == kDefaultChip ? "" : chip;
}

std::string SuiteCases::HashOfFirstCases() const {
  constexpr int kCases = 8;
  std::vector<Case> cases;
  for (int index = 0; index < kCases; ++index) {
    if (absl::StatusOr<Case> c = At(index); c.ok()) cases.push_back(*std::move(c));
  }
  return HashOf(cases);
}

absl::StatusOr<Case> SuiteCases::At(int64_t index, int resized) const {
  if (resized > 0) {
    ASSIGN_OR_RETURN(const Case drawn, At(index));
    std::optional<Case> c = ResizedCase(drawing(), drawn, seed(), index, resized);
    if (!c) return Invalid("case ", index, " has no resized copy ", resized);
    return *std::move(c);
  }
  if (!are_saved_) return stream_.At(index);
  if (index >= std::ssize(inputs_.saved)) return Invalid("the corpus has no case ", index);
  return inputs_.saved[index];
}

}  // namespace tilefuzz
