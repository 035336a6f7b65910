// Writing Python: literals, names, comments and line breaks. All untrusted text goes through these.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/case/args.h"

namespace tilefuzz::python {

// Statements, each on one line however long.
using Lines = std::vector<std::string>;

Lines& operator+=(Lines& lines, const Lines& more);

// "2" and "2.0". Both write what is not finite as float("inf").
std::string Number(double value);
std::string Float(double value);
std::string Quoted(std::string_view text);
std::string Literal(const ArgValue& value);

// "function(a, b)", without the arguments that are empty.
std::string Invoke(std::string_view function, Lines arguments);

Lines Comment(std::string_view text);

// Indented, and broken inside brackets as Python's formatters do. Ends with a newline.
std::string Wrapped(std::string_view statement, size_t indent);

// As near to `text` as an identifier can be. It may be a keyword.
std::string Identifier(std::string_view text);

// The variables of one tensor.
struct Variables {
  std::string ttnn;
  std::string torch;
  std::string memory;
};

// Gives tensors variables that clash with no other variable, keyword or reserved name.
class Scope {
 public:
  explicit Scope(const Lines& reserved);

  const Variables& operator[](const std::string& tensor);
  // From now on each tensor gets other variables.
  void Forget() { variables_.clear(); }

 private:
  std::string Claim(const std::string& wanted);

  std::set<std::string> taken_;
  std::map<std::string, Variables> variables_;
};

}  // namespace tilefuzz::python
