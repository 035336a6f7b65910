#include "triage/explain/mirrors.h"

#include <algorithm>
#include <array>

namespace tilefuzz {
namespace {

using Swap = std::pair<std::string_view, std::string_view>;

constexpr auto kSides = std::to_array<Swap>({{"h", "w"},
                                             {"shard_h", "shard_w"},
                                             {"grid_h", "grid_w"},
                                             {"shards_down", "shards_across"},
                                             {"image_h", "image_w"},
                                             {"kernel_h", "kernel_w"}});
constexpr auto kOperands = std::to_array<Swap>({{"", "in1."}});
constexpr auto kEnds = std::to_array<Swap>({{"", "out."}});

struct Mirror {
  std::span<const Swap> tensors;
  std::span<const Swap> features;
};

std::string_view Swapped(std::string_view name, std::span<const Swap> swaps) {
  for (const auto& [one, other] : swaps) {
    if (name == one || name == other) return name == one ? other : one;
  }
  return name;
}

// A term with no counterpart stays as it is.
int Mirrored(int term, const Mirror& mirror, std::span<const Term> terms) {
  if (term == kNoTerm) return term;
  const auto counterpart = std::ranges::find_if(terms, [&](const Term& other) {
    return other.tensor == Swapped(terms[term].tensor, mirror.tensors) &&
           other.feature == Swapped(terms[term].feature, mirror.features);
  });
  return counterpart == terms.end() ? term : static_cast<int>(counterpart - terms.begin());
}

}  // namespace

std::vector<Conjunction> MirrorsOf(const Rule& rule, std::span<const Term> terms) {
  Rule known = rule;
  for (const Conjunction& branch : rule) {
    for (const Mirror& mirror : {Mirror{{}, kSides}, Mirror{kOperands, {}}, Mirror{kEnds, {}}}) {
      Conjunction image = branch;
      for (Clause& clause : image) {
        for (int* term : {&clause.term, &clause.other, &clause.divisor})
          *term = Mirrored(*term, mirror, terms);
      }
      const auto is_same = [&](const Conjunction& other) {
        return std::ranges::is_permutation(image, other);
      };
      if (std::ranges::none_of(known, is_same)) known.push_back(std::move(image));
    }
  }
  return {known.begin() + std::ssize(rule), known.end()};
}

}  // namespace tilefuzz
