#include "ops/spec/sum_bound.h"

#include <gtest/gtest.h>

#include <cmath>

#include "core/case/data.h"
#include "core/tensor/number_format.h"

namespace tilefuzz {
namespace {

constexpr int kTermsPerRounding = 16;

Precision MatrixUnit() {
  return {.product = 0x1p-7, .accumulation = 0x1p-8, .terms_per_rounding = kTermsPerRounding};
}

// Cuts each term to 8 bits, and rounds the running sum to bfloat16 after every 16.
double AddInBfloat16(const HostValues& terms) {
  double sum = 0;
  for (int64_t i = 0; i < std::ssize(terms); ++i) {
    sum += FromBfloat16(TruncateToBfloat16(static_cast<float>(terms[i])));
    if ((i + 1) % kTermsPerRounding == 0) sum = RoundTo(DType::kBfloat16, sum);
  }
  return sum;
}

HostValues Terms(int64_t count, Data data, int64_t seed = 1) {
  data.seed = seed;
  return MakeTensor({count}, DType::kFloat32, data).values;
}

RunningSum Exactly(const HostValues& terms) {
  RunningSum sum;
  for (const double term : terms) sum.Add(term);
  return sum;
}

double Radius(const Precision& precision, const HostValues& terms) {
  return SumBound(precision, std::ssize(terms), SumBound::Terms::kProducts)
      .Radius(Exactly(terms).sizes());
}

TEST(SumBound, HoldsABfloat16AccumulatorEvenWhereItStalls) {
  for (const Data& data : {UniformData(-1, 1), UniformData(0, 1), UniformData(-1, 3),
                           ConstantData(1.046875), Data{.kind = DataKind::kIndex}}) {
    for (const int64_t count : {1, 17, 256, 1024, 16384}) {
      for (int seed = 0; seed < 20; ++seed) {
        const HostValues terms = Terms(count, data, seed);
        ASSERT_LE(std::abs(AddInBfloat16(terms) - Exactly(terms).value()),
                  Radius(MatrixUnit(), terms))
            << count << " terms, from " << data.low;
      }
    }
  }
}

TEST(SumBound, StaysUnderATypicalSumWhereTheWorstCaseIsFarOver) {
  const HostValues terms = Terms(16384, UniformData(-1, 1));
  const double typical = std::sqrt(Exactly(terms).sizes().squares);
  EXPECT_LT(Radius(MatrixUnit(), terms), 0.7 * typical);
  Precision any_order = MatrixUnit();
  any_order.terms_per_rounding = 0;
  EXPECT_GT(Radius(any_order, terms), 1000 * typical);
}

TEST(SumBound, TakesWholeNumbersAsExactWhileTheAccumulatorHoldsThem) {
  const SumBound bound(MatrixUnit(), 16384, SumBound::Terms::kProducts, /*whole_up_to=*/4);
  EXPECT_EQ(bound.Radius({.magnitudes = 256, .squares = 1024, .peak = 256}), 0);
  EXPECT_GT(bound.Radius({.magnitudes = 257, .squares = 1025, .peak = 257}), 1);
}

}  // namespace
}  // namespace tilefuzz
