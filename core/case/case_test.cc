// The limits on a case, and its data.
#include <gtest/gtest.h>

#include "core/case/data.h"
#include "core/case/limits.h"

namespace tilefuzz {
namespace {

TEST(Limits, CountElementsWithoutEmptyDims) {
  EXPECT_TRUE(CheckShapeLimits({1 << 20, 1 << 20}).ok());
  EXPECT_FALSE(CheckShapeLimits({0, 2, 1 << 20, 1 << 20}).ok());
}

// Saved cases depend on these. They were worked out with the NumPy code in docs/cases.md.
TEST(Data, NeverChanges) {
  const auto tail = [](DType dtype, const Data& data, int64_t elements = 3) {
    const HostValues values = MakeTensor({elements}, dtype, data).values;
    return Join(std::span(values).last(3));
  };
  EXPECT_EQ(tail(DType::kFloat32, {.seed = 7}),
            "0.9553682208061218, 0.11579287797212601, 0.017010565847158432");
  EXPECT_EQ(tail(DType::kFloat32, {.seed = kSeedLimit - 1}),
            "0.9973316192626953, 0.6773057579994202, 0.9236020445823669");
  EXPECT_EQ(tail(DType::kBfloat16, {.seed = 7}), "0.95703125, 0.11572265625, 0.0169677734375");
  EXPECT_EQ(tail(DType::kBfloat8B, {.seed = 7}), "0.953125, 0.1171875, 0.015625");
  EXPECT_EQ(tail(DType::kInt32, UniformData(-100, 100)), "-32, 18, -34");
  EXPECT_EQ(tail(DType::kFloat32, WholeData(-9, 9)), "-3, 1, -4");
  EXPECT_EQ(tail(DType::kFloat32, {DataKind::kNormal, 7}),
            "-0.306084007024765, -1.3946197032928467, -0.5071790218353271");
  EXPECT_EQ(tail(DType::kFloat32, {DataKind::kSpecial, 1}, 10),
            "1.9240490198135376, inf, -3.3895313892515355e+38");
  EXPECT_EQ(tail(DType::kUint16, {DataKind::kSpecial, 1}, 10), "1, 65534, 0");
  EXPECT_EQ(tail(DType::kBfloat16, {DataKind::kIndex}, 4353), "1090921693184, 1095216660480, 0");
  EXPECT_EQ(tail(DType::kBfloat4B, {DataKind::kIndex}, 8), "6, 7, 1");
  EXPECT_EQ(tail(DType::kUint8, {DataKind::kIndex}, 257), "254, 255, 0");
  EXPECT_EQ(SeedFromName("weights"), 1230441723);
}

}  // namespace
}  // namespace tilefuzz
