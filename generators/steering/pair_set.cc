#include "generators/steering/pair_set.h"

#include <nlohmann/json.hpp>

namespace tilefuzz {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

size_t DigitsFor(size_t bits) { return (bits + 3) / 4; }
size_t BitInDigit(size_t position) { return 8U >> (position % 4); }

}  // namespace

PairSet::Row PairSet::RowOf(const Traits& call) {
  Row row;
  for (const Trait trait : call) row.set(trait);
  return row;
}

void PairSet::Add(const Traits& call) {
  const Row row = RowOf(call);
  for (const Trait trait : call) (partners_[trait] |= row).reset(trait);
}

void PairSet::Add(Trait a, Trait b) {
  partners_[a].set(b);
  partners_[b].set(a);
}

void PairSet::Merge(const PairSet& other) {
  for (size_t i = 0; i < kMostTraits; ++i) partners_[i] |= other.partners_[i];
}

int64_t PairSet::CountNew(const Traits& call) const {
  Row later = RowOf(call);
  size_t count = 0;
  for (const Trait trait : call) {
    const Row missing = later.reset(trait) & ~partners_[trait];
    if (missing.any()) count += missing.count();
  }
  return static_cast<int64_t>(count);
}

int64_t PairSet::size() const {
  size_t ends = 0;
  for (const Row& row : partners_) ends += row.count();
  return static_cast<int64_t>(ends / 2);
}

std::vector<std::pair<Trait, Trait>> PairSet::List() const {
  std::vector<std::pair<Trait, Trait>> pairs;
  for (size_t a = 0; a < kMostTraits; ++a) {
    for (size_t b = a + 1; b < kMostTraits; ++b) {
      if (partners_[a][b]) pairs.emplace_back(a, b);
    }
  }
  return pairs;
}

Json ToJson(const PairSet& pairs) {
  Json json = Json::object();
  Traits listed;
  const std::vector<std::string>& names = TraitNames();
  for (size_t trait = 0; trait < names.size(); ++trait) {
    if (!pairs.HasAny(trait)) continue;
    std::string digits(DigitsFor(listed.size()), 0);
    for (size_t i = 0; i < listed.size(); ++i) {
      if (pairs.Has(trait, listed[i]))
        digits[i / 4] = static_cast<char>(digits[i / 4] | BitInDigit(i));
    }
    for (char& digit : digits) digit = kHexDigits[digit];
    json[names[trait]] = digits;
    listed.push_back(trait);
  }
  return json;
}

PairSet ReadPairSet(const Field& field) {
  PairSet pairs;
  std::vector<std::optional<Trait>> listed;
  for (const auto& [name, member] : field.Members()) {
    const std::string digits = member.String();
    if (digits.size() != DigitsFor(listed.size()) ||
        digits.find_first_not_of(kHexDigits) != std::string::npos) {
      member.Fail(Cat("expected ", DigitsFor(listed.size()), " hex digits"));
    }
    const std::optional<Trait> trait = FindTrait(name);
    for (size_t i = 0; trait && i < listed.size(); ++i) {
      if (listed[i] && (kHexDigits.find(digits[i / 4]) & BitInDigit(i)) != 0)
        pairs.Add(*trait, *listed[i]);
    }
    listed.push_back(trait);
  }
  return pairs;
}

const PairSet& ReachablePairs() {
  constexpr std::string_view kText = {
#include "reachable_pairs.inc"
  };
  static const PairSet pairs = ReadJson(kText, ReadPairSet).value();
  return pairs;
}

}  // namespace tilefuzz
