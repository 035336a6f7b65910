// What has changed since a baseline, in groups that each have a count and their smallest call.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "generators/shrink/simpler.h"
#include "reports/terminal/replayed.h"

namespace tilefuzz {

class BaselineChanges {
 public:
  // `result` must have a baseline record.
  void Add(const Replayed& result);

  // Empty if no case of a baseline was added.
  std::string Describe(const TargetInfo& now) const;

 private:
  struct Group {
    int64_t cases = 0;
    Complexity complexity{};
    std::string smallest;  // Its description.
  };

  int64_t cases_ = 0;
  std::string target_;  // Of the baseline.
  // By the change, the op, and how the call ended then and now.
  std::map<BaselineChange, std::map<std::pair<std::string, std::string>, Group>> groups_;
};

// "pass, and now shape broke", or "dtype float32, and now bfloat16".
std::string DescribeChange(const Replayed& result);

}  // namespace tilefuzz
