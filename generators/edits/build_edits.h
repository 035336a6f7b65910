// Builds the edits that several policies need.
#pragma once

#include <functional>
#include <vector>

#include "generators/edits/edit.h"

namespace tilefuzz {

// Sets each field of that part which holds a T to `change(value)`, where that differs.
template <typename T>
Edit Map(const Case& c, Part part, const std::type_identity_t<std::function<T(T)>>& change) {
  Edit edit;
  for (const CaseField& field : FieldsOf(c, part)) {
    const FieldValue old = GetValue(c, field);
    if (!std::holds_alternative<T>(old)) continue;
    if (FieldValue value = change(std::get<T>(old)); value != old)
      edit.push_back(SetField{field, std::move(value)});
  }
  return edit;
}

// Sets each field of that part which differs from `value`.
Edit SetAll(const Case& c, Part part, const FieldValue& value);

// Those of the tensors, and those that steps ask for.
Edit MapMemories(const Case& c, const std::function<MemoryConfig(MemoryConfig)>& change);

Edit SetNumber(const NumberField& number, int64_t value);

// Every tensor and output on the device becomes interleaved in DRAM.
Edit AllInDram(const Case& c);
// Every tiled tensor becomes row-major, and the others tiled.
Edit OtherLayout(const Case& c);
Edit KeepFirstSteps(const Case& c, size_t count);
// A change for each config of each step.
Edit DropConfigs(const Case& c);

// The same calls as a shapes-only case.
Case WithoutValues(Case c);

// The whole edit, since ops often need their inputs alike, and then each of its changes alone.
std::vector<Edit> AllThenEach(const Edit& edit);

}  // namespace tilefuzz
