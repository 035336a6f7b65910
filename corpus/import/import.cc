#include "corpus/import/import.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/json_tokens.h"
#include "corpus/import/lower_call.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

using importing::LeaveOut;
using importing::RecordedCall;

struct Recording {
  std::vector<RecordedCall> calls;
  bool has_repeats = false;  // A capture lists a call each time that it is made.
};

// Python's json module writes these words, which are not JSON.
std::string WithNonFiniteQuoted(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kWords = {
      {{"-Infinity", R"("-inf")"}, {"Infinity", R"("inf")"}, {"NaN", R"("nan")"}}};
  std::string json;
  while (!text.empty()) {
    const auto* const word = std::ranges::find_if(
        kWords, [&](const auto& entry) { return text.starts_with(entry.first); });
    const size_t length = word == kWords.end() ? JsonTokenLength(text) : word->first.size();
    json += word == kWords.end() ? text.substr(0, length) : word->second;
    text.remove_prefix(length);
  }
  return json;
}

absl::StatusOr<Recording> ReadRecording(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const std::string_view start = importing::Trimmed(text);
  const bool is_json =
      start.starts_with('{') || start.starts_with('/') ||
      (start.starts_with('[') && importing::Trimmed(start.substr(1)).starts_with('{'));
  std::optional<Recording> recording;
  if (is_json) {
    RETURN_IF_ERROR(VisitJson(WithNonFiniteQuoted(text), [&](const Field& root) {
      if (auto calls = importing::ReadModelTracer(root)) recording = {*std::move(calls)};
      if (auto call = importing::ReadTracedCall(root)) recording = {{*std::move(call)}};
      if (auto calls = importing::ReadGraphCapture(root)) recording = {*std::move(calls), true};
    }));
  } else {
    ASSIGN_OR_RETURN(std::vector<RecordedCall> calls, importing::ReadAtenTables(text));
    // A model that torch could not trace has a title, and no table.
    if (!calls.empty() || start.starts_with("# High Level Operations Status"))
      recording = {std::move(calls)};
  }
  if (recording) return *std::move(recording);
  return Invalid(
      "is of no known format: it holds no ATen input variations in Markdown tables, no model "
      "tracer's JSON, no call of --trace-params and no TTNN graph capture, in UTF-8");
}

}  // namespace

absl::StatusOr<std::vector<ImportedCall>> ImportTrace(std::string_view text,
                                                      std::string_view origin,
                                                      std::string_view graph) {
  ASSIGN_OR_RETURN(Recording recording, ReadRecording(text));
  if (!graph.empty() && text.find(importing::kOpaqueComputeConfig) != std::string_view::npos) {
    // Without the graph, each call says that it lost its config.
    VisitJson(graph, [&](const Field& root) {
      FillInComputeConfigs(root, recording.calls);
    }).IgnoreError();
  }
  std::vector<ImportedCall> imported;
  std::map<std::string, int64_t> calls_of_op;
  std::set<std::string> seen;
  for (const RecordedCall& call : recording.calls) {
    ImportedCall& result = imported.emplace_back();
    result.op = call.op;
    result.number = calls_of_op[call.op]++;
    try {
      importing::LoweredCall lowered = LowerCall(call);
      Case& c = lowered.c;
      if (recording.has_repeats && !seen.insert(call.op + ToJsonLine(ToJson(c))).second) {
        LeaveOut("it repeats an earlier call");
      }
      result.differences = std::move(lowered.differences);
      c.name = Cat(call.op, "-", result.number);
      c.source = Cat(origin, ": ", call.op, " #", result.number);
      for (const std::string& departure : result.differences) c.source += Cat(", ", departure);
      result.c = std::move(c);
    } catch (const importing::LeftOut& reason) {
      result.c = Invalid(reason.what());
    }
  }
  return imported;
}

}  // namespace tilefuzz
