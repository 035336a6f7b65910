// Reads the variables of a description from JSON, and the names and expressions that are part of
// it.
#pragma once

#include <string>
#include <vector>

#include "core/json.h"
#include "ops/described/description.h"

namespace tilefuzz::described {

// Adds the variable, or one for each entry of a list. If it is an argument, also adds that, with
// `prefix` before its name.
void ReadVariable(const Field& field, const std::string& name, const std::string& prefix,
                  std::vector<VariableDescription>& variables,
                  std::vector<ArgumentDescription>& arguments);

// Text or a number. Empty if the field is absent.
std::string ReadExpression(const Field& field);

// Fails at the field unless Python would take it for a public name.
std::string CheckedName(const Field& field, const std::string& name);
std::string ReadName(const Field& field);
// Such names between dots, less a first "ttnn.".
std::string ReadPathInTtnn(const Field& field);

}  // namespace tilefuzz::described
