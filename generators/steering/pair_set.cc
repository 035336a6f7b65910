#include "generators/steering/pair_set.h"

#include <bit>
#include <nlohmann/json.hpp>

#include "absl/container/inlined_vector.h"

namespace tilefuzz {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

size_t DigitsFor(size_t bits) { return (bits + 3) / 4; }
size_t BitInDigit(size_t position) { return 8U >> (position % 4); }

using TraitBits = absl::InlinedVector<uint64_t, 16>;

uint64_t BitOf(Trait trait) { return uint64_t{1} << trait % 64; }

TraitBits BitsOf(const Traits& call, size_t words) {
  TraitBits bits(words);
  for (const Trait trait : call) bits[trait / 64] |= BitOf(trait);
  return bits;
}

}  // namespace

void PairSet::Add(const Traits& call) {
  const TraitBits all = BitsOf(call, words_);
  for (const Trait trait : call) {
    uint64_t* const row = &bits_[trait * words_];
    for (size_t i = 0; i < words_; ++i) row[i] |= all[i];
    row[trait / 64] &= ~BitOf(trait);
  }
}

void PairSet::Add(Trait a, Trait b) {
  bits_[a * words_ + b / 64] |= BitOf(b);
  bits_[b * words_ + a / 64] |= BitOf(a);
}

void PairSet::Merge(const PairSet& other) {
  std::ranges::transform(bits_, other.bits_, bits_.begin(), std::bit_or());
}

int64_t PairSet::CountNew(const Traits& call) const {
  TraitBits later = BitsOf(call, words_);
  int64_t count = 0;
  for (const Trait trait : call) {
    later[trait / 64] &= ~BitOf(trait);
    for (size_t i = 0; i < words_; ++i) {
      if (const uint64_t missing = later[i] & ~RowOf(trait)[i]) count += std::popcount(missing);
    }
  }
  return count;
}

int64_t PairSet::size() const {
  int64_t ends = 0;
  for (const uint64_t word : bits_) ends += std::popcount(word);
  return ends / 2;
}

std::vector<std::pair<Trait, Trait>> PairSet::List() const {
  std::vector<std::pair<Trait, Trait>> pairs;
  for (size_t a = 0; a < TraitNames().size(); ++a) {
    for (size_t b = a + 1; b < TraitNames().size(); ++b) {
      if (Has(a, b)) pairs.emplace_back(a, b);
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
