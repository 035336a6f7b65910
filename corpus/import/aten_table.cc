// Reads the Markdown tables of ATen input variations that torch-ttnn writes for each model and op:
// a heading names the op, and each row of the table under it is a call.
#include <algorithm>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "corpus/import/formats.h"

namespace tilefuzz::importing {
namespace {

constexpr std::string_view kColumnOfCalls = "aten input variations";

// Undoes the escapes and emphasis that Markdown formatters add.
std::string PlainText(const std::string& markdown) {
  return absl::StrReplaceAll(markdown, {{"\\", ""},
                                        {"`", ""},
                                        {"**", ""},
                                        {"&lt;", "<"},
                                        {"&gt;", ">"},
                                        {"&nbsp;", " "},
                                        {"\xC2\xA0", " "}});
}

std::vector<std::string> CellsOf(std::string_view row) {
  if (row.starts_with('|')) row.remove_prefix(1);
  if (row.ends_with('|')) row.remove_suffix(1);
  return absl::StrSplit(std::string(row), '|');
}

// "<[1, 2]>" is a tensor, and "<s0 + 1>" a size that torch traced as a symbol.
Value ReadAtenObject(std::string_view text) {
  if (!text.starts_with('<') || !text.ends_with('>')) return {std::string(text)};
  Value inner = ReadLiteral(text.substr(1, text.size() - 2),
                            [](std::string_view /*symbol*/) { return Value(); });
  if (inner.As<std::vector<Value>>() != nullptr) return TensorOfShape(inner);
  return inner.is_none() ? Value{MissingValue{"has a symbolic size"}} : inner;
}

// "TYPE name = value", where the type may end in "<what torch knew of the value>".
std::optional<Argument> ReadArgument(std::string_view text) {
  const size_t equals = text.rfind('=');  // The type may hold a comparison, as in <s0 >= 21>.
  const std::string_view declaration = Trimmed(text.substr(0, equals));
  const size_t last_of_type = declaration.find_last_of(" >]");
  if (equals == std::string_view::npos || last_of_type == std::string_view::npos)
    return std::nullopt;
  const std::string_view type = Trimmed(declaration.substr(0, last_of_type + 1));
  const std::string_view written = Trimmed(text.substr(equals + 1));
  Argument argument = {std::string(declaration.substr(last_of_type + 1))};
  if (argument.name.empty() || written.empty()) return std::nullopt;
  if (const size_t known = type.find('<'); known != std::string_view::npos) {
    argument.value = ReadAtenObject(type.substr(known));
  } else if (written != "?") {
    argument.value = ReadLiteral(written, ReadAtenObject);
  } else if (!type.starts_with("Optional")) {
    argument.value = {
        MissingValue{type == "Tensor" ? "has no shape in the trace" : "is not in the trace"}};
  }
  return argument;
}

RecordedCall ReadCall(const std::string& op, const std::string& cell) {
  RecordedCall call = {op};
  const std::string lines = absl::StrReplaceAll(
      cell, {{"<br>", "\n"}, {"<br/>", "\n"}, {"<br />", "\n"}, {"<BR>", "\n"}});
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(lines, '\n'))) {
    std::string_view text = Trimmed(line);
    if (text.ends_with(',')) text.remove_suffix(1);
    if (text.empty()) continue;
    std::optional<Argument> argument = ReadArgument(text);
    if (!argument || text.find(" = ") != text.rfind(" = ")) {
      call.defect = "its arguments are not written as `TYPE name = value`, joined by <br>";
      break;
    }
    call.arguments.push_back(*std::move(argument));
  }
  return call;
}

class TableReader {
 public:
  absl::Status ReadLine(std::string_view line) {
    if (line.starts_with('#')) {
      op_ = Trimmed(line.substr(std::min(line.find_first_not_of('#'), line.size())));
      op_ = op_.substr(0, op_.find(" #"));
      columns_ = 0;
      return absl::OkStatus();
    }
    const bool is_rule_or_empty = line.find_first_not_of("|-: \t") == std::string_view::npos;
    if (line.find('|') == std::string_view::npos || is_rule_or_empty) return absl::OkStatus();
    const std::vector<std::string> cells = CellsOf(line);
    const auto header = std::ranges::find(
        cells, kColumnOfCalls, [](const std::string& cell) { return Lowered(Trimmed(cell)); });
    if (header != cells.end()) {
      columns_ = cells.size();
      column_ = header - cells.begin();
      if (NamesOp()) return absl::OkStatus();
      return Invalid("this table needs a heading that names its op, such as ### aten.relu.default");
    }
    if (columns_ > 0) ReadRow(cells);
    if (columns_ > 0 || !NamesOp()) return absl::OkStatus();
    return Invalid("the table of ", op_, " has no column named ATen Input Variations");
  }

  std::vector<RecordedCall> calls() && { return std::move(calls_); }

 private:
  bool NamesOp() const {
    return op_.find('.') != std::string_view::npos && op_.find(' ') == std::string_view::npos;
  }

  // A row that was cut short would read as a call with default arguments.
  void ReadRow(const std::vector<std::string>& cells) {
    calls_.push_back(cells.size() == columns_
                         ? ReadCall(op_, cells[column_])
                         : RecordedCall{.op = op_, .defect = "its row does not fit the header"});
  }

  std::string op_;
  size_t columns_ = 0;  // Of the table of calls that is being read, if any.
  size_t column_ = 0;
  std::vector<RecordedCall> calls_;
};

}  // namespace

absl::StatusOr<std::vector<RecordedCall>> ReadAtenTables(std::string_view text) {
  const std::string plain =
      PlainText(absl::StrReplaceAll(std::string(text), {{"\r\n", "\n"}, {"\r", "\n"}}));
  TableReader reader;
  int64_t number = 0;
  for (const absl::string_view line : absl::StrSplit(plain, '\n')) {
    ++number;
    const absl::Status status = reader.ReadLine(Trimmed({line.data(), line.size()}));
    if (!status.ok()) return Within(Cat("line ", number), status);
  }
  return std::move(reader).calls();
}

}  // namespace tilefuzz::importing
