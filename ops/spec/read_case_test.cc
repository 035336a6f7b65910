#include "ops/spec/read_case.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"
#include "ops/spec/write_case.h"

namespace tilefuzz {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kCase = R"({"format": 1, "name": "n", "chip": "wormhole_n300",
  "tensors": {"x": {"shape": [2, 32], "dtype": "bfloat16", "layout": "tile", "padding": "-inf",
    "memory": {"buffer": "l1", "strategy": "height", "grid": [[0, 0, 3, 0]], "shard_shape": [32, 32]},
    "data": {"kind": "uniform", "low": -0.1, "high": 1, "seed": 9007199254740991}}},
  "steps": [{"op": "exp", "inputs": ["x"], "output": "e"},
    {"op": "sum", "inputs": ["e"], "args": {"dim": [1], "keepdim": true}, "output": "y"}],
  "expect": {"outcome": "pass", "padded_shape": [32, 32]}})";

std::string Changed(const std::string& from, const std::string& to) {
  EXPECT_THAT(kCase, HasSubstr(from));
  return absl::StrReplaceAll(kCase, {{from, to}});
}

// The case as it is saved, or the error.
std::string Saved(std::string_view text) {
  const absl::StatusOr<Case> c = ParseCase(text);
  return c.ok() ? ToJsonDocument(ToJson(*c)) : MessageOf(c.status());
}

using Changes = std::vector<std::array<std::string, 3>>;

void ExpectErrors(const Changes& changes) {
  for (const auto& [from, to, message] : changes) {
    EXPECT_THAT(Saved(Changed(from, to)), StartsWith(message));
  }
}

TEST(ReadCase, NamesTheFieldOfABadSize) {
  ExpectErrors({
      {"[2, 32]", "[2, -1]", "tensors.x.shape[1]: -1 is outside the range"},
      {"[2, 32]", "[2.5]", "tensors.x.shape[0]: 2.5 is not a whole number"},
      {"[2, 32]", R"(["2"])", "tensors.x.shape[0]: \"2\" is not a whole number"},
      {"[2, 32]", "[4294967298]", "tensors.x.shape[0]: 4294967298 is outside the range"},
      {"[2, 32]", "[1e30]", "tensors.x.shape[0]: 1e+30 is outside the range"},
      {"[2, 32]", "[1e9, 1e9, 1e9]",
       "tensors.x.shape: [1000000000, 1000000000, 1000000000] is over"},
      {"[2, 32]", "[1,1,1,1,1,1,1,1,1]", "tensors.x.shape: has 9 entries"},
      {"[2, 32]", "64", "tensors.x.shape: 64 is not a list"},
      {"[0, 0, 3, 0]", "[3, 0, 0, 0]", "tensors.x.memory.grid[0]: [3,0,0,0] ends before it starts"},
      {"[0, 0, 3, 0]", "[0, 0, 3]", "tensors.x.memory.grid[0]: has 3 entries, and needs 4"},
      {"740991", "740992", "tensors.x.data.seed: 9007199254740992 is outside"},
      {"[1]", "[1e10]", "steps[1].args.dim[0]: "},
  });
}

TEST(ReadCase, NamesTheFieldOfAnUnknownWordOrKey) {
  ExpectErrors({
      {"bfloat16", "bf17", "tensors.x.dtype: \"bf17\" is not one of bfloat16, "},
      {"\"exp\"", "\"expp\"", "steps[0].op: \"expp\" is not one of "},
      {"n300", "n301", "chip: \"wormhole_n301\" is not one of "},
      {"\"pass\"", "\"fail\"",
       "expect.outcome: \"fail\" is not one of pass, refused, out_of_memory"},
      {"\"name\"", "\"title\"", "title: unknown key"},
      {"\"buffer\"", "\"bufer\"", "tensors.x.memory.bufer: unknown key"},
      {"\"low\"", "\"value\"", "tensors.x.data.value: unknown key"},
      {"keepdim", "keepdims", "steps[1].args.keepdims: unknown key"},
      {"\"dtype\"", "\"layout\"", "tensors.x.layout: is given twice"},
  });
}

TEST(ReadCase, NamesTheFieldThatIsMissingOrAtOddsWithAnother) {
  ExpectErrors({
      {R"("format": 1,)", "", "format: is missing"},
      {"\"format\"", "\"fromat\"", "format: is missing; \"fromat\" may be meant"},
      {"\"kind\"", "\"knd\"", "tensors.x.data.kind: is missing, and needs one of uniform, "},
      {R"("format": 1,)", R"("format": 3, "new": 0,)", "format: 3 is newer than 2"},
      {"true", "1", "steps[1].args.keepdim: 1 is not true or false"},
      {R"(, "output": "y")", "", "steps[1].output: is missing"},
      {"\"exp\"", "\"typecast\"", "steps[0].dtype: is missing"},
      {"\"exp\"", "\"reshape\"", "steps[0].args.shape: is missing"},
      {R"(["x"])", R"(["y"])", "steps[0].inputs[0]: no such tensor"},
      {R"(["x"])", "[null]", "steps[0].inputs[0]: null is not a string"},
      {R"(["x"])", R"(["x", "x"])", "steps[0].inputs: has 2 entries, and needs 1"},
      {"\"y\"", "\"x\"", "steps[1].output: \"x\" is already defined"},
      {"\"height\"", "\"interleaved\"", "tensors.x.memory.grid: needs a strategy"},
      {R"(, "shard_shape": [32, 32])", "", "tensors.x.memory: a sharded memory needs one of"},
      {"-0.1", "2", "tensors.x.data.high: 1 is below low"},
      {R"("uniform", "low": -0.1, "high": 1)", R"("values", "values": [1])",
       "tensors.x.data.values: has 1 entries"},
  });
}

TEST(ReadCase, NamesATypoInATensorThatLooksLikeANote) {
  EXPECT_THAT(Saved(R"({"format": 1, "tensors": {"x_1": {"shap": [1]}},
                        "steps": [{"op": "exp", "inputs": ["x_1"], "output": "y"}]})"),
              StartsWith("tensors.x_1.shap: unknown key"));
}

TEST(ReadCase, DoesNotEchoALongKeyAsAMisspelling) {
  EXPECT_EQ(Saved(Cat("{\"format", std::string(1000, 't'), "\": 1}")), "format: is missing");
}

TEST(ReadCase, RefusesEveryTruncation) {
  const std::string_view text = kCase;
  for (size_t size = 0; size < text.size(); ++size) {
    ASSERT_THAT(Saved(text.substr(0, size)),
                HasSubstr("not valid UTF-8 JSON: parse error at line"));
  }
  EXPECT_THAT(Saved(text.substr(0, text.find("32]"))), StartsWith("tensors.x.shape: "));
}

TEST(ReadCase, TakesTheSpellingsThatUsersBring) {
  const std::string expected = Saved(kCase);
  ASSERT_THAT(expected, StartsWith("{"));
  EXPECT_EQ(Saved(Cat("\xef\xbb\xbf", kCase)), expected);
  for (const auto& [from, to] : std::vector<std::array<std::string, 2>>{
           {"\n", "\r\n"},
           {"\n", " // why\n /* and how */"},
           {"[2, 32]", "[2, 32.0]"},
           {"\"tile\"", "\"TILE\""},
           {"\"tile\"", "\"ttnn.TILE_LAYOUT\""},
           {"\"tile\"", "null"},
           {"bfloat16", "ttnn.bfloat16"},
           {"[1]", "1"},
           {"\"format\"", "\"$schema\": \"case.schema.json\", \"format\""},
           {"\"op\"", "\"x_note\": [], \"op\""}}) {
    EXPECT_EQ(Saved(Changed(from, to)), expected) << to;
  }
}

TEST(ReadCase, LoadsAnInvalidCase) {
  EXPECT_TRUE(ParseCase(Changed("[1]", "[7]")).ok());
  EXPECT_TRUE(ParseCase(Changed("[0, 0, 3, 0]", "[9, 9, 9, 9]")).ok());
}

TEST(ReadCase, FillsInTheDefaults) {
  const Case c = ParseCase(R"({"format": 1, "tensors": {"ab": {"shape": [3]}}, "steps": [
      {"op": "log", "inputs": ["ab"], "output": "y"}, {"op": "softmax", "inputs": ["ab"], "output": "z"}]})")
                     .value();
  EXPECT_EQ(ToJson(c.tensors.at(0)), Json::parse(R"({"shape": [3], "dtype": "bfloat16",
      "layout": "tile", "memory": {"buffer": "dram", "strategy": "interleaved"}, "padding": 0,
      "data": {"kind": "uniform", "low": 0.5, "high": 4, "seed": 3105}})"));
  EXPECT_EQ(ToString(c.steps.at(1)), "z = softmax(ab, dim=-1)");
  EXPECT_EQ(c.chip, "wormhole_n150");
}

TEST(ReadCase, WritingWhatWasReadLosesNothing) {
  const Json full = Json::parse(R"({"format": 2, "name": "a \"b\"\n\u00e9", "source": "s",
    "chip": "blackhole_p150",
    "tensors": {
      "x_1": {"shape": [5], "dtype": "float32", "layout": "row_major",
              "memory": {"buffer": "host", "strategy": "interleaved"}, "padding": "nan",
              "data": {"kind": "values", "values": [0.1, -0.0, "inf", 1e-300, 1e300]}},
      "b": {"shape": [], "dtype": "bfloat4_b", "layout": "tile",
            "memory": {"buffer": "l1", "strategy": "block", "grid": [[0, 1, 2, 3], [4, 4, 4, 4]],
                       "shard_from": "divide", "orientation": "col_major"}, "padding": 1.5,
            "data": {"kind": "uniform", "low": -3, "high": 4, "whole": true, "seed": 9007199254740991}}},
    "steps": [{"op": "layer_norm", "inputs": ["x_1", null, "b"], "args": {"epsilon": 1e-05},
               "dtype": "float32", "memory": {"buffer": "l1", "strategy": "interleaved"}, "output": "y"}],
    "shapes_only": true, "stale_memory": "-inf",
    "expect": {"outcome": "refused", "shape": [], "padded_shape": [32, 32]},
    "found": {"anything": [1]}, "x_owner": "me"})");
  const std::string text = ToJsonDocument(full);
  EXPECT_EQ(Saved(text), text);
  EXPECT_EQ(Saved(Saved(kCase)), Saved(kCase));
}

}  // namespace
}  // namespace tilefuzz
