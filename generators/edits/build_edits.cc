#include "generators/edits/build_edits.h"

#include <algorithm>

#include "core/case/limits.h"
#include "features/configs.h"

namespace tilefuzz {

Edit SetAll(const Case& c, Part part, const FieldValue& value) {
  Edit edit;
  for (const CaseField& field : FieldsOf(c, part)) {
    if (GetValue(c, field) != value) edit.push_back(SetField{field, value});
  }
  return edit;
}

Edit MapMemories(const Case& c, const std::function<MemoryConfig(MemoryConfig)>& change) {
  return Map<MemoryConfig>(c, Part::kMemory, change) +
         Map<MemoryConfig>(c, Part::kOutputMemory, change);
}

Edit SetNumber(const NumberField& number, int64_t value) {
  return {SetField{number.field, std::min(value, kMaxDim)}};
}

Edit AllInDram(const Case& c) {
  return MapMemories(c, [](const MemoryConfig& x) { return x.on_host() ? x : MemoryConfig(); });
}

Edit OtherLayout(const Case& c) {
  return Map<Layout>(c, Part::kLayout, [](Layout x) {
    return x == Layout::kTile ? Layout::kRowMajor : Layout::kTile;
  });
}

Edit KeepFirstSteps(const Case& c, size_t count) {
  Edit edit;
  for (size_t step = c.steps.size(); step-- > count;) edit.push_back(DropStep{step});
  return edit;
}

Edit DropConfigs(const Case& c) {
  Edit edit;
  for (size_t s = 0; s < c.steps.size(); ++s) {
    for (const described::Config* config : ConfigsOf(*FindOp(c.steps[s].op), c.steps[s].args))
      edit.push_back(DropConfig{s, config->text.keyword});
  }
  return edit;
}

Case WithoutValues(Case c) {
  c.shapes_only = true;
  c.stale_memory.reset();
  return c;
}

std::vector<Edit> AllThenEach(const Edit& edit) {
  std::vector<Edit> edits;
  if (edit.size() > 1) edits.push_back(edit);
  for (const EditAction& change : edit) edits.push_back({change});
  return edits;
}

}  // namespace tilefuzz
