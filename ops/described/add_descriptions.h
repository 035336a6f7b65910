// Adds described ops and configs to the list of ops, and writes their descriptions for saving.
#pragma once

#include <functional>
#include <string>

#include "core/case/case.h"
#include "core/json.h"
#include "ops/described/op.h"

namespace tilefuzz {

// From an op file, inside ChangeOps. Each replaces a description of that name which is shipped, or
// came from a saved case.
absl::Status AddDescribedOp(std::vector<OpSpec>& ops, const Field& description,
                            described::PythonCode code);
absl::Status AddConfig(std::vector<OpSpec>& ops, const Field& description);

// For ops/shipped. One config may be added to many ops.
absl::StatusOr<OpSpec> ReadShippedOp(const Field& description, described::PythonCode code);
std::shared_ptr<const described::Config> ReadShippedConfig(const Field& description);
absl::Status AddConfig(OpSpec& op, const std::shared_ptr<const described::Config>& config);

// The "descriptions" of a saved case or run, which open it without Python. Where one differs from
// the description that is in use, that one stays, and a warning is printed.
void AddSavedDescriptions(const Field& field);

// Both are empty objects if only what comes with tilefuzz is used.
Json DescriptionsUsedBy(const Case& c);
Json AllDescriptions();

// Null if the arguments have none under that keyword, or one that the op lacks.
const described::Config* FindConfig(const OpSpec& op, const Args& args, std::string_view keyword);

}  // namespace tilefuzz
