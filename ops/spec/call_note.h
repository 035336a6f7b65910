// A case's "call": which call of a program or a network it stands for. It means nothing to a
// replay.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/case/case.h"
#include "core/json.h"

namespace tilefuzz {

// As `change`, for the call itself.
inline constexpr std::string_view kNoChange = "nothing";

struct CallNote {
  std::string function;  // The TTNN function that a program called, if the case was recorded.
  // The last call without the chain that fed it, on tensors as that chain left them.
  std::optional<Case> alone;

  std::string of;      // The name of the call that this case varies,
  std::string change;  // what differs, such as "batch" or "memory", if just one thing does,
  std::string to;      // and its new value.
};

// Fails the field unless it is such a note.
void CheckCallNote(const Field& field);

CallNote CallNoteOf(const Case& c);
// Removes the note if it is empty.
void SetCallNote(Case& c, const CallNote& note);

}  // namespace tilefuzz
