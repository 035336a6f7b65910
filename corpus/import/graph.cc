// Reads what ttnn.graph captures: the graph's nodes, the list of Python calls that newer releases
// write beside them, or the flat list that GraphTracerUtils.serialize_graph makes of them.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "corpus/import/formats.h"

namespace tilefuzz::importing {
namespace {

bool IsListOf(const Field& list, std::string_view key) {
  if (!list.is_list()) return false;
  const std::vector<Field> items = list.Items();
  return !items.empty() && items[0].is_object() && items[0][key].present();
}

std::vector<RecordedCall> ReadFlatList(const Field& list, std::string_view key_of_op) {
  std::vector<RecordedCall> calls;
  for (const Field& item : list.Items()) {
    calls.push_back({item[key_of_op].String(), ReadTtnnArguments(item["arguments"])});
  }
  return calls;
}

// The end of a function is connected to the tensors that it returned.
std::optional<Shape> OutputShape(const Field& end, const std::vector<Field>& nodes) {
  if (!end["connections"].is_list()) return std::nullopt;
  for (const Field& connection : end["connections"].Items()) {
    const int64_t index = connection.Count();
    if (index >= std::ssize(nodes) || nodes[index]["node_type"].String() != "tensor") continue;
    const Value tensor = TensorOfShape(ReadTtnnValue(nodes[index]["params"]["shape"].String()));
    if (const auto* spec = tensor.As<TensorSpec>()) return spec->shape;
  }
  return std::nullopt;
}

struct Function {
  const Field* start;
  const Field* end = nullptr;

  std::string name() const { return (*start)["params"]["name"].String(); }
  bool has_arguments() const {
    return (*start)["arguments"].is_list() && !(*start)["arguments"].Items().empty();
  }
};

// Keeps a function and drops those nested in it, unless it has no recorded arguments. In older
// releases a function that threw has no end node, and must not swallow the calls after it.
std::vector<Function> OutermostFunctions(const std::vector<Field>& nodes) {
  std::vector<Function> functions;
  std::vector<size_t> open;
  for (const Field& node : nodes) {
    const std::string type = node["node_type"].String();
    if (type == "function_start") {
      open.push_back(functions.size());
      functions.push_back({&node});
    }
    if (type != "function_end") continue;
    const std::string name = node["params"]["name"].String();
    while (!open.empty() && functions[open.back()].name() != name) open.pop_back();
    if (open.empty()) continue;
    const size_t ended = open.back();
    open.pop_back();
    functions[ended].end = &node;
    if (functions[ended].has_arguments()) {
      functions.resize(ended + 1);
    } else if (functions.size() > ended + 1) {
      functions.erase(functions.begin() + static_cast<int64_t>(ended));
    }
  }
  return functions;
}

std::vector<RecordedCall> ReadNodes(const Field& graph) {
  const std::vector<Field> nodes = graph.Items();
  std::vector<RecordedCall> calls;
  for (const Function& function : OutermostFunctions(nodes)) {
    RecordedCall& call = calls.emplace_back(RecordedCall{function.name()});
    if (function.has_arguments()) {
      call.arguments = ReadTtnnArguments((*function.start)["arguments"]);
    }
    if (function.end != nullptr) call.output_shape = OutputShape(*function.end, nodes);
  }
  const auto shows_an_op = [](const RecordedCall& call) {
    return call.op.starts_with("ttnn") && !call.op.starts_with("ttnn::convert_") &&
           !call.arguments.empty();
  };
  if (std::ranges::none_of(calls, shows_an_op)) {
    graph.Fail(
        "this graph capture has no ttnn call with its arguments; newer releases of TTNN put them "
        "in NAME.python_io.json, beside the file that end_graph_capture_to_file writes: import "
        "that");
  }
  return calls;
}

}  // namespace

void FillInComputeConfigs(const Field& graph_file, std::vector<RecordedCall>& calls) {
  auto call = calls.begin();
  bool is_inside = false;
  for (const Field& node : graph_file["graph"].Items()) {
    const std::string type = node["node_type"].String();
    if (call == calls.end() || !type.starts_with("function_")) continue;
    if (node["params"]["name"].String() == call->op) {
      is_inside = type == "function_start";
      if (!is_inside) ++call;
      continue;
    }
    if (!is_inside || !node["arguments"].is_list()) continue;
    const std::string printed = ToJsonLine(node["arguments"].json());
    const size_t start = printed.find("ComputeKernelConfig(");
    for (Argument& argument : call->arguments) {
      const auto* text = argument.value.As<std::string>();
      if (start != std::string::npos && text != nullptr &&
          text->find(kOpaqueComputeConfig) != std::string::npos)
        argument.value = {printed.substr(start, printed.find(')', start) - start)};
    }
  }
}

std::optional<std::vector<RecordedCall>> ReadGraphCapture(const Field& root) {
  if (IsListOf(root, "node_type")) return ReadNodes(root);
  if (IsListOf(root, "input_tensor_ids")) return ReadFlatList(root, "name");
  if (!root.is_object()) return std::nullopt;
  if (IsListOf(root["python_io"], "name")) return ReadFlatList(root["python_io"], "name");
  if (IsListOf(root["graph"], "node_type")) return ReadNodes(root["graph"]);
  if (IsListOf(root["content"], "operation")) return ReadFlatList(root["content"], "operation");
  return std::nullopt;
}

}  // namespace tilefuzz::importing
