#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

using ::testing::ElementsAre;

Case Embedding(std::string_view indices, std::string_view table, std::string_view args = "") {
  return CaseOf(
      Cat(R"("i": {"dtype": "int32", )", indices, R"(}, "t": {)", table,
          R"(, "data": {"kind": "index"}})"),
      Cat(R"({"op": "embedding", "inputs": ["i", "t"], "args": {)", args, R"(}, "output": "y"})"));
}

std::string Indices(std::string_view shape, std::string_view values) {
  return Cat(R"("shape": )", shape, R"(, "data": {"kind": "values", "values": )", values, "}");
}

TEST(Embedding, TakesRowsInTheOrderOfTheIndices) {
  const HostTensor y = OutputOnModel(Embedding(Indices("[3]", "[2, 0, 2]"), R"("shape": [3, 2])"));
  EXPECT_EQ(y.shape, Shape({3, 2}));
  EXPECT_THAT(y.values, ElementsAre(4, 5, 0, 1, 4, 5));
}

TEST(Embedding, OfAScalarIsOneRow) {
  const HostTensor y = OutputOnModel(Embedding(Indices("[]", "[1]"), R"("shape": [3, 2])"));
  EXPECT_EQ(y.shape, Shape({2}));
  EXPECT_THAT(y.values, ElementsAre(2, 3));
}

TEST(Embedding, CopiesTheShortLastChunkOfAWideRow) {
  const HostTensor y =
      OutputOnModel(Embedding(Indices("[1]", "[1]"), R"("shape": [2, 1025], "dtype": "uint16")"));
  EXPECT_EQ(y.values.at(1023), 2048);
  EXPECT_EQ(y.values.at(1024), 2049);
}

TEST(Embedding, JudgesOnlyTheIndicesInsideTheTable) {
  const HostTensor y = OutputOnModel(Embedding(Indices("[3]", "[-1, 3, 2]"), R"("shape": [3, 1])"));
  EXPECT_EQ(y.values.at(2), 2);
}

TEST(Embedding, ABlockFloatTableGivesBfloat16Rows) {
  const Verdict verdict =
      CheckOnModel(Embedding(R"("shape": [2, 5])", R"("shape": [7, 20], "dtype": "bfloat8_b")",
                             R"("layout": "row_major")"));
  ASSERT_EQ(verdict.outcome, Outcome::kPass);
  EXPECT_EQ(verdict.output->placement->dtype, DType::kBfloat16);
  EXPECT_EQ(verdict.output->placement->layout, Layout::kRowMajor);
}

TEST(Embedding, RefusesATableThatIsNoMatrix) {
  for (const char* table : {R"("shape": [4])", R"("shape": [2, 3, 4])"}) {
    EXPECT_EQ(CheckOnModel(Embedding(R"("shape": [2])", table)).outcome, Outcome::kRefused);
  }
}

}  // namespace
}  // namespace tilefuzz
