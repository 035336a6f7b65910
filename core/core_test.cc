// Files, JSON and text.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "core/file.h"
#include "core/hash.h"
#include "core/json.h"
#include "core/legible.h"

namespace tilefuzz {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Files : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder = Cat(testing::TempDir(), "tilefuzz-core-", getpid());
};

TEST_F(Files, AreReplacedWholeAndLeaveNoTemporaryFile) {
  ASSERT_EQ(WriteFile(folder / "a/b.txt", "a long first version"), absl::OkStatus());
  ASSERT_EQ(WriteFile(folder / "a/b.txt", "second"), absl::OkStatus());
  EXPECT_EQ(ReadFile(folder / "a/b.txt").value(), "second");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "a"), {}), 1);
  EXPECT_THAT(MessageOf(ReadFile(folder / "a").status()), HasSubstr("/a: Is a directory"));
  EXPECT_THAT(MessageOf(ReadFile(folder / "c").status()), HasSubstr("/c: No such file"));
  EXPECT_THAT(MessageOf(WriteFile(folder / "a/b.txt/c", "")), HasSubstr("b.txt: "));
}

// The number under "n", or the error.
std::string ReadN(std::string_view text) {
  const auto n = ReadJson(text, [](const Field& root) { return root["n"].Integer(0, 100); });
  return n.ok() ? Cat(*n) : MessageOf(n.status());
}

TEST(Json, ChecksNumbersBeforeConvertingThem) {
  EXPECT_EQ(ReadN(R"({"n": 32.0})"), "32");
  EXPECT_EQ(ReadN(R"({"n": 1e2})"), "100");
  EXPECT_EQ(ReadN(R"({"n": 1.9})"), "n: 1.9 is not a whole number");
  EXPECT_EQ(ReadN(R"({"n": "1"})"), "n: \"1\" is not a whole number");
  EXPECT_EQ(ReadN(R"({"n": true})"), "n: true is not a whole number");
  EXPECT_EQ(ReadN(R"({"n": -1})"), "n: -1 is outside the range 0 to 100");
  EXPECT_THAT(ReadN(R"({"n": 18446744073709551617})"), HasSubstr("is outside the range"));
  EXPECT_THAT(ReadN(R"({"n": 1e999})"), HasSubstr("n: not valid"));
  EXPECT_EQ(ReadN("{}"), "n: is missing");
}

TEST(Json, RefusesBrokenDocuments) {
  EXPECT_EQ(ReadN(R"({"a": {"n": 1, "n": 2}})"), "a.n: is given twice");
  EXPECT_EQ(ReadN(R"({"a": [[], [1, {"n": 1, "n": 2}]]})"), "a[1][1].n: is given twice");
  EXPECT_THAT(ReadN(R"({"n": 1,})"), AllOf(StartsWith("not valid"), HasSubstr("no comma before")));
  EXPECT_THAT(ReadN(R"({"n": [1,]})"), AllOf(StartsWith("n: "), HasSubstr("no comma before")));
  EXPECT_THAT(ReadN(Cat(R"({"n": 1})", '\0', R"({"n": 2})")), HasSubstr("NUL byte"));
  EXPECT_EQ(ReadN("[]"), "[] is not an object");
  EXPECT_THAT(ReadN(std::string(100'000, '[')), HasSubstr("nesting is over the limit of 32"));
  EXPECT_THAT(ReadN("{\"n\":\n 1,,}"), HasSubstr("line 2"));
  EXPECT_THAT(ReadN("{\"n\": \"\xff\"}"), HasSubstr("not valid UTF-8 JSON"));
  EXPECT_THAT(ReadN(""), HasSubstr("unexpected end of input"));
}

TEST(Json, BreaksOnlyLinesThatAreTooLong) {
  const auto rewrite = [](const std::string& text) {
    return ReadJson(text, [](const Field& root) { return ToJsonDocument(root.json()); }).value();
  };
  EXPECT_EQ(rewrite(R"({"b":[1,2],"a":{}})"), "{\"b\": [1, 2], \"a\": {}}\n");
  const std::string wide(95, 'w');
  EXPECT_EQ(rewrite(Cat(R"({"a":{"b":1},"c":")", wide, "\"}")),
            Cat("{\n  \"a\": {\"b\": 1},\n  \"c\": \"", wide, "\"\n}\n"));
}

TEST(Text, WritesNumbers) {
  EXPECT_EQ(Cat(0.1, " ", 1e6, " ", -0.0, " ", 1e-12, " ", -HUGE_VAL), "0.1 1000000 -0 1e-12 -inf");
  EXPECT_EQ(WithCommas(999), "999");
  EXPECT_EQ(WithCommas(-123'456), "-123,456");
  EXPECT_EQ(WithCommas(1'234'567), "1,234,567");
}

TEST(Text, SuggestsOnlyNearWords) {
  constexpr std::array<std::string_view, 2> kLayouts = {"tile", "row_major"};
  EXPECT_EQ(NotOneOf("Tiles", kLayouts),
            R"("Tiles" is not one of tile, row_major. Did you mean "tile"?)");
  EXPECT_EQ(NotOneOf("sparse", kLayouts), R"("sparse" is not one of tile, row_major)");
}

TEST(Text, SuggestsWhatAWordIsShortForOrStartsWith) {
  constexpr std::array<std::string_view, 4> kKnown = {"sum", "subtract", "exp", "height"};
  EXPECT_THAT(NotOneOf("sub", kKnown), HasSubstr(R"(mean "subtract")"));
  EXPECT_THAT(NotOneOf("ttnn.epx", kKnown), HasSubstr(R"(mean "exp")"));
  EXPECT_THAT(NotOneOf("HEIGHT_SHARDD", kKnown), HasSubstr(R"(mean "height")"));
}

TEST(Text, KeepsFreeTextHarmless) {
  EXPECT_EQ(SafeFileName("../a b/c"), "_.._a_b_c-" + ShortHash("../a b/c"));
  EXPECT_EQ(SafeFileName(""), "_-" + ShortHash(""));
  EXPECT_EQ(SafeFileName("-rf"), "_-rf-" + ShortHash("-rf"));
  EXPECT_EQ(SafeFileName(std::string(500, 'a')).size(), 107);
  EXPECT_EQ(ShellQuote("runs/a-1.json"), "runs/a-1.json");
  EXPECT_EQ(ShellQuote("it's $x"), R"('it'\''s $x')");
  EXPECT_EQ(ShellQuote(""), "''");
  EXPECT_EQ(Legible("a\x1b[2J\r\n\u00e9"), "a\\x1b[2J\\x0d\n\u00e9");
}

}  // namespace
}  // namespace tilefuzz
