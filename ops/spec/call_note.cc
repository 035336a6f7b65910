#include "ops/spec/call_note.h"

#include <nlohmann/json.hpp>

#include "ops/spec/read_case.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

constexpr std::array<std::pair<const char*, std::string CallNote::*>, 4> kTextsOfCallNote = {
    {{"function", &CallNote::function},
     {"of", &CallNote::of},
     {"change", &CallNote::change},
     {"to", &CallNote::to}}};

CallNote ReadCallNote(const Field& field) {
  CallNote note;
  if (!field.present()) return note;
  field.AllowKeys({"function", "alone", "of", "change", "to"});
  for (const auto& [key, text] : kTextsOfCallNote) note.*text = field[key].StringOr("");
  if (field.Has("alone")) note.alone = ReadCase(field["alone"]);
  return note;
}

}  // namespace

void CheckCallNote(const Field& field) { ReadCallNote(field); }

CallNote CallNoteOf(const Case& c) {
  if (c.notes.empty()) return {};
  return ReadJson(c.notes, [](const Field& notes) { return ReadCallNote(notes["call"]); })
      .value_or(CallNote());
}

void SetCallNote(Case& c, const CallNote& note) {
  Json notes = c.notes.empty() ? Json::object() : Json::parse(c.notes);
  notes.erase("call");
  for (const auto& [key, text] : kTextsOfCallNote) {
    if (!(note.*text).empty()) notes["call"][key] = note.*text;
  }
  if (note.alone) notes["call"]["alone"] = ToJson(*note.alone);
  c.notes = notes.empty() ? "" : ToJsonLine(notes);
}

}  // namespace tilefuzz
