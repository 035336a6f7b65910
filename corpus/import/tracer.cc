// Reads the JSON of tt-metal's model tracer: for each op, the configurations that it was called in.
// Also the files that it is made from, which hold one call each.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "corpus/import/formats.h"

namespace tilefuzz::importing {
namespace {

Value ReadValue(const Field& field) {
  if (!field.present()) return {};
  if (field.is_string()) return ReadTtnnValue(field.String());
  if (field.is_list()) {
    std::vector<Value> items;
    for (const Field& item : field.Items()) items.push_back(ReadValue(item));
    return {std::move(items)};
  }
  if (field.is_object() && field.json().size() <= 2) {
    // Wrappers around a list, or around what str() or the C++ side printed.
    for (const char* key : {"repr", "value", "Shape", "SmallVector"}) {
      if (field[key].present()) return ReadValue(field[key]);
    }
  }
  return ReadTtnnValue(ToJsonLine(field.json()));
}

// 3 for both "arg3" and "3".
std::optional<int> PositionOf(std::string_view name) {
  if (name.starts_with("arg")) name.remove_prefix(3);
  const bool is_number =
      !name.empty() && name.size() < 4 && name.find_first_not_of("0123456789") == std::string::npos;
  return is_number ? std::optional(std::stoi(std::string(name))) : std::nullopt;
}

// Where the tracer could not parse an argument, it kept the text: {"arg1": TEXT}.
Value ReadUnparsed(const Field& element) {
  const std::string text = element["element_info"].String();
  const std::string_view inner = std::string_view(text).substr(text.find(':') + 1);
  return ReadTtnnValue(inner.substr(0, inner.rfind('}')));
}

// Older releases pass a command queue among the arguments, and print it as one control byte.
bool IsQueue(const Argument& argument) {
  const auto* text = argument.value.As<std::string>();
  return text != nullptr && (text->starts_with("QueueId") || *text == "\\u0000" ||
                             (text->size() == 1 && (*text)[0] < ' '));
}

bool RanOnBlackhole(const Field& configuration) {
  const auto on_blackhole = [](const Field& run) {
    const Field machine = run["machine_info"];
    return machine.present() &&
           Lowered(ToJsonLine(machine.json())).find("wormhole") == std::string::npos &&
           Lowered(ToJsonLine(machine.json())).find("blackhole") != std::string::npos;
  };
  const Field runs = configuration["executions"];
  if (!runs.is_list() || runs.json().empty()) return on_blackhole(configuration);
  return std::ranges::all_of(runs.Items(), on_blackhole);
}

}  // namespace

std::vector<Argument> ReadTtnnArguments(const Field& arguments) {
  std::vector<std::pair<int64_t, Argument>> placed;
  const auto add = [&](const std::string& name, const Field& field) {
    const std::optional<int> position = PositionOf(name);
    const bool unparsed = name == "UnparsedElement";
    placed.emplace_back(position.value_or(placed.size()),
                        Argument{position || unparsed ? "" : name,
                                 unparsed ? ReadUnparsed(field) : ReadValue(field)});
  };
  for (const Field& item : arguments.is_list() ? arguments.Items() : std::vector{arguments}) {
    if (item.is_object()) {
      for (const auto& [name, field] : item.Members()) add(name, field);
    } else {
      add("", item);
    }
  }
  // A file with sorted keys has arg10 before arg2.
  std::ranges::stable_sort(placed, {}, [](const auto& each) { return each.first; });
  std::vector<Argument> ordered;
  for (auto& [position, argument] : placed) {
    if (!IsQueue(argument)) ordered.push_back(std::move(argument));
  }
  return ordered;
}

std::optional<RecordedCall> ReadTracedCall(const Field& root) {
  if (!root.is_object() || !root.Has("operation_name") || !root.Has("args")) return std::nullopt;
  RecordedCall call = {root["operation_name"].String()};
  for (const Field& argument : root["args"].Items()) {
    call.arguments.push_back({"", ReadValue(argument["value"])});
  }
  for (const auto& [name, value] : root["kwargs"].Members()) {
    call.arguments.push_back({name, ReadValue(value)});
  }
  return call;
}

std::optional<std::vector<RecordedCall>> ReadModelTracer(const Field& root) {
  if (!root.is_object() || !root["operations"].is_object()) return std::nullopt;
  std::vector<RecordedCall> calls;
  for (const auto& [op, entry] : root["operations"].Members()) {
    for (const Field& configuration : entry["configurations"].Items()) {
      // In the oldest files a configuration is only the list of its arguments.
      const bool is_bare = configuration.is_list();
      calls.push_back(
          {.op = op,
           .arguments = ReadTtnnArguments(is_bare ? configuration : configuration["arguments"]),
           .chip = !is_bare && RanOnBlackhole(configuration) ? "blackhole_p150" : ""});
    }
  }
  return calls;
}

}  // namespace tilefuzz::importing
