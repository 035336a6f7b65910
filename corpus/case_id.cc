#include "corpus/case_id.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "core/hash.h"
#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {

std::string CaseId(const Case& c) {
  Case bare = {.chip = c.chip,
               .tensors = c.tensors,
               .steps = c.steps,
               .shapes_only = c.shapes_only,
               .stale_memory = c.stale_memory};
  std::ranges::sort(bare.tensors, {}, &Input::name);
  // Reading fills in defaults, and a drawn case must keep its id once it is saved.
  Json read_back = ToJson(ParseCase(ToJsonLine(ToJson(bare))).value_or(bare));
  read_back.erase("descriptions");
  return absl::StrCat(absl::Hex(StableHash(ToJsonLine(read_back)) >> 16, absl::kZeroPad12));
}

}  // namespace tilefuzz
