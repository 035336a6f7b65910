#include "properties/testing/power.h"

#include <gtest/gtest.h>

namespace tilefuzz {
namespace {

constexpr int kCases = 150;

Power PowerOf(const OpSpec& op, const Precision& precision, const std::string& length) {
  const std::string where = Cat(DTypeCondition(op, "bfloat16,float32"), " && ", length);
  return MeasurePower(op, {.precision = precision, .where = where, .cases = kCases}).value();
}

class Spoiler : public testing::TestWithParam<std::string_view> {};

TEST_P(Spoiler, RightOutputsPassAndSpoiledOnesFail) {
  const OpSpec& op = *FindOp(GetParam());
  for (const auto& [name, precision] : BuiltInPrecisions()) {
    for (const std::string& length : LengthConditions(op)) {
      const Power power = PowerOf(op, precision, length);
      EXPECT_EQ(power.false_alarms, 0) << name << ", " << length;
      EXPECT_GE(power.total().spoiled, kCases) << name << ", " << length;
      EXPECT_GE(power.total().share(), 0.95) << name << ", " << length;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Ops, Spoiler, testing::ValuesIn(BuiltInOpNames()),
                         [](const auto& op) { return std::string(op.param); });

TEST(Spoiler, ShowsAnOracleThatIsBlindAndOneThatIsTooStrict) {
  const OpSpec& tanh = *FindOp("tanh");
  const Precision blind = {.special_values = false, .approximations = {{"tanh", {.absolute = 3}}}};
  EXPECT_EQ(PowerOf(tanh, blind, "elements > 0").total().caught, 0);
  const Precision flawless = {.arithmetic = 0};
  EXPECT_GT(PowerOf(tanh, flawless, "elements > 0").false_alarms, 0);
}

}  // namespace
}  // namespace tilefuzz
