// Which of a suite's first cases passed. They can be drawn again from their indices.
#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <vector>

#include "core/json.h"

namespace tilefuzz {

class PassedCases {
 public:
  // Later ones are not recorded.
  static constexpr int64_t kFirst = 4096;

  void Add(int64_t index) {
    if (index < kFirst) bits_.set(index);
  }
  void Merge(const PassedCases& other) { bits_ |= other.bits_; }
  bool Has(int64_t index) const { return index < kFirst && bits_.test(index); }
  std::vector<int64_t> Indices() const;

  // A hex digit for every four cases.
  std::string ToText() const;
  static PassedCases Read(const Field& field);

 private:
  std::bitset<kFirst> bits_;
};

}  // namespace tilefuzz
