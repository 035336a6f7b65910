// Prints docs/findings.md from `--known ttnn` and its cases. A test checks that the page is
// current.
#include <algorithm>
#include <iostream>
#include <map>

#include "corpus/known/known.h"
#include "properties/harm.h"
#include "reports/export/found_notes.h"

namespace tilefuzz {
namespace {

constexpr std::string_view kIntroduction = R"(
Each has a small case, whose [exported test](triage.md#exporting) fails with plain ttnn and torch. The cases are in
`corpus/cases/ttnn/`, or in `corpus/beyond_model/ttnn/` if the device model lacks their op.
They were seen on TTNN's mock device (`ttnn-dry`), or on ttsim (`ttnn-sim`) with a third party's copy of SFPI 7.87.0.
[ttnn.md](ttnn.md) says how those differ from a card. None has been checked on silicon, and none has been filed.

```sh
tilefuzz replay corpus/cases/ttnn/embedding-loses-dims.json --target ttnn-dry
tilefuzz export corpus/cases/ttnn/embedding-loses-dims.json --markdown
tilefuzz run --target ttnn-dry --known ttnn
```

Cases that one fix would cure are one bug, and so is one missing check that many ops lack. The causes are model-labelled, from TTNN's source and from experiments, and no
fix has been tried. The wheel has the kernels, and the host code of the data movement and moreh ops; other host code was
read in an earlier version. A bug whose cause was not traced may be another row's. "Reported" means that a search of
tt-metal's issues found the same bug; others may be reported too.

`--known ttnn` makes each row a [known issue](ci.md#known-issues). TTNN has a long tail of bugs, so [a fresh seed still
finds some that are not listed](measurements.md#ttnns-known-issues). To gate a change, use a
[baseline](ci.md#gating-a-pull-request).

A block float is `bfloat8_b` or `bfloat4_b`, in which 16 neighbouring elements share an exponent.
)";

// In the order of Harm, whose wrong results are split in two.
constexpr std::string_view kSections[] = {
    "Wrong values",
    "Wrong shapes",
    "Crashes and hangs",
    "Valid calls that fail",
    "Requests that are ignored",
    "Invalid or empty input",
};

struct Bug {
  const KnownIssue* first = nullptr;          // The entry that describes it.
  size_t section = std::size(kSections) - 1;  // Of its worst case.
  std::vector<std::string> cases;
  bool shows_on_mock_device = false;

  bool is_traced() const { return !first->cause.empty(); }
  bool is_reported() const { return first->link.starts_with("https://"); }
};

size_t SectionOf(const Case& c, Property broken) {
  const Verdict verdict = {
      .outcome = Outcome::kFail, .property = broken, .step = static_cast<int>(c.steps.size()) - 1};
  const Harm harm = HarmOf(c, LoadChip(c.chip).value(), verdict);
  if (harm == Harm::kWrongResult) return broken == Property::kShape ? 1 : 0;
  return static_cast<size_t>(harm) + 1;
}

std::vector<Bug> BugsOf(const std::vector<KnownIssue>& entries) {
  std::map<std::string, Bug> by_id;
  for (const KnownIssue& entry : entries) {
    if (entry.properties.empty()) continue;  // The set-up cannot run these calls.
    Bug& bug = by_id[entry.id];
    if (bug.first == nullptr) bug.first = &entry;
    if (!entry.c) continue;
    const Found found = ReadFound(*entry.c);
    bug.section = std::min(bug.section, SectionOf(*entry.c, found.property.value()));
    bug.cases.push_back(entry.c->name);
    bug.shows_on_mock_device |= found.target == "ttnn-dry";
  }
  std::vector<Bug> bugs;
  bugs.reserve(by_id.size());
  for (auto& [id, bug] : by_id) bugs.push_back(std::move(bug));
  return bugs;
}

std::string Counts(std::string_view label, const std::vector<Bug>& bugs) {
  const auto on_mock = std::ranges::count(bugs, true, &Bug::shows_on_mock_device);
  return Cat("| ", label, " | ", bugs.size(), " | ", std::ranges::count_if(bugs, &Bug::is_traced),
             " | ", std::ranges::count_if(bugs, &Bug::is_reported), " | ", on_mock, " | ",
             std::ssize(bugs) - on_mock, " |\n");
}

std::string Row(const Bug& bug) {
  const KnownIssue& entry = *bug.first;
  const std::string report =
      bug.is_reported() ? Cat(" ([reported](", entry.link, "))") : std::string();
  return Cat("| ", entry.summary, report, " | ", bug.is_traced() ? entry.cause : "Not traced",
             " | `", Join(bug.cases, "`, `"), "` | ", bug.shows_on_mock_device ? "mock" : "ttsim",
             " |\n");
}

void PrintPage(const std::vector<KnownIssue>& entries) {
  const std::vector<Bug> bugs = BugsOf(entries);
  std::map<size_t, std::vector<Bug>> by_section;
  for (const Bug& bug : bugs) by_section[bug.section].push_back(bug);

  std::cout << Cat(
      "# Bugs found in TTNN\n\n<!-- Generated: build/findings_page > docs/findings.md ",
      "-->\n\nThese are ", bugs.size(), " bugs in TTNN ", entries[0].version, ".\n\n",
      "| | Bugs | Cause traced | Reported | On the mock device | Only on ttsim |\n",
      "|---|---|---|---|---|---|\n");
  for (const auto& [section, some] : by_section) std::cout << Counts(kSections[section], some);
  std::cout << Counts("All", bugs) << kIntroduction;
  for (const auto& [section, some] : by_section) {
    std::cout << Cat("\n## ", kSections[section],
                     "\n\n| What happens | Cause | Cases | Seen on |\n|---|---|---|---|\n");
    for (const Bug& bug : some) std::cout << Row(bug);
  }
}

}  // namespace
}  // namespace tilefuzz

int main() {
  tilefuzz::PrintPage(tilefuzz::LoadKnownIssues({std::string(tilefuzz::kTtnnIssues)}).value());
}
