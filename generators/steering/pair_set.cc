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

TraitBits BitsOf(const Traits& call) {
  TraitBits bits(call.empty() ? 0 : std::ranges::max(call) / 64 + 1);
  for (const Trait trait : call) bits[trait / 64] |= BitOf(trait);
  return bits;
}

}  // namespace

void PairSet::MakeRoomFor(size_t trait) {
  const size_t words = trait / 64 + 1;
  if (words <= words_) return;
  std::vector<uint64_t> bits(64 * words * words);
  for (size_t i = 0; i < bits_.size(); ++i) bits[i / words_ * words + i % words_] = bits_[i];
  bits_ = std::move(bits);
  words_ = words;
}

void PairSet::Add(const Traits& call) {
  const TraitBits all = BitsOf(call);
  if (!all.empty()) MakeRoomFor(64 * all.size() - 1);
  for (const Trait trait : call) {
    uint64_t* const row = &bits_[trait * words_];
    for (size_t i = 0; i < all.size(); ++i) row[i] |= all[i];
    row[trait / 64] &= ~BitOf(trait);
  }
}

void PairSet::Add(Trait a, Trait b) {
  MakeRoomFor(std::max(a, b));
  bits_[a * words_ + b / 64] |= BitOf(b);
  bits_[b * words_ + a / 64] |= BitOf(a);
}

void PairSet::Merge(const PairSet& other) {
  if (other.words_ > 0) MakeRoomFor(64 * other.words_ - 1);
  for (size_t i = 0; i < bits_.size(); ++i) bits_[i] |= other.WordOf(i / words_, i % words_);
}

bool PairSet::HasAny(Trait a) const {
  for (size_t i = 0; i < words_; ++i) {
    if (WordOf(a, i) != 0) return true;
  }
  return false;
}

int64_t PairSet::CountNew(const Traits& call) const {
  TraitBits later = BitsOf(call);
  int64_t count = 0;
  for (const Trait trait : call) {
    later[trait / 64] &= ~BitOf(trait);
    for (size_t i = 0; i < later.size(); ++i) {
      if (const uint64_t missing = later[i] & ~WordOf(trait, i)) count += std::popcount(missing);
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
  for (size_t a = 0; a < 64 * words_; ++a) {
    for (size_t b = a + 1; b < 64 * words_; ++b) {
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
