#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/file.h"
#include "features/conditions.h"
#include "features/features.h"
#include "ops/spec/read_case.h"

namespace tilefuzz {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view kRelu = R"("op": "relu", "inputs": ["x"])";

// A case of one step, from the members of its tensor x and of the step.
Case CaseOf(std::string_view x, std::string_view step = kRelu) {
  return ParseCase(Cat(R"({"format": 1, "tensors": {"x": {)", x,
                       R"(}, "b": {"shape": [70], "dtype": "float32"}}, "steps": [{)", step,
                       R"(, "output": "y"}]})"))
      .value();
}

Case Sharded(std::string_view tensor, std::string_view memory) {
  return CaseOf(Cat(tensor, R"(, "memory": {"buffer": "l1", )", memory, "}"));
}

bool Holds(const Expression& expression, const Case& c) {
  const std::vector<TracedStep> traced = Trace(c);
  return Holds(expression, {c, traced.size() - 1, traced.back()});
}

// One by one, so that a failure names the clause.
void ExpectClauses(const Case& c, std::string_view text, bool hold = true) {
  const absl::StatusOr<Expression> expression = ParseCondition(text);
  ASSERT_EQ(expression.status(), absl::OkStatus());
  for (const Expression& clause : expression->Clauses()) {
    EXPECT_EQ(Holds(clause, c), hold) << clause.text();
  }
}

std::string ErrorOf(std::string_view text) { return MessageOf(ParseCondition(text).status()); }

TEST(Expression, HasThePrecedenceAndArithmeticOfC) {
  const Case c = CaseOf(R"("shape": [7])");
  ExpectClauses(c, R"(1 + 2 * 3 == w && 10 - 2 - 1 == w && w / 2 == 3 && -w / 2 == -3
      && w / 2.0 == 3.5 && -w % 4 == -3 && w-1 == 6 && 1e-1 < 1 && 1 < 2 == true
      && (true || false && false) && w + 1 in [2 * 4] && w <= 7 && w >= 7 && w < inf && !!true)");
  ExpectClauses(c, "!true == true && w in [] && w > 7 && w < 7 && !(false || true)", false);
}

TEST(Expression, AnyComparisonWithWhatIsMissingIsFalse) {
  const Case c = CaseOf(R"("shape": [7])");
  ExpectClauses(c, R"(h == 1 && h != 1 && h + 1 > 0 && h in [1] && in1.dtype != int32 && uneven
      && w / 0 != 1 && w % 0 == 0 && shape[1] != 0 && shape[-2] != 0 && shape != in1.shape
      && args.keepdim && len(args.dim) >= 0 && 0 in args.dim && has(cores) && has(shape[1])
      && has(in1.shape) && has(out.dtype) && has(out.buffer) && has(out.layout) && has(out.data))",
                false);
  ExpectClauses(c, "!(h == 1) && !uneven && has(w) && has(shape) && has(shape[-1])");
  ExpectClauses(CaseOf(R"("shape": [])"), "!has(w) && elements == 1 && batch == 1 && shape == []");
}

TEST(Features, OfATensor) {
  ExpectClauses(CaseOf(R"("shape": [2, 3, 41, 70], "padding": "nan", "data": {"kind": "index"})"),
                R"(rank == 4 && h == 41 && in0.w == 70 && batch == 6 && rows == 246 && !empty
      && elements == 17220 && shape[1] == 3 && shape[rank - 2] == 41 && 3 in shape && tiles == 36
      && padded_h == 64 && padded_w == 96 && row_bytes == 140 && padding == nan && padding != 0
      && data == index && dtype == bfloat16 && tile == layout && strategy == interleaved
      && buffer in [dram, host] && out.shape == [2, 3, 41, 70])");
  ExpectClauses(CaseOf(R"("shape": [0, 5], "layout": "row_major")"),
                "empty && !has(tiles) && padded_w == 5");
}

TEST(Features, OfShards) {
  ExpectClauses(Sharded(R"("shape": [96, 64])", R"("strategy": "height", "shard_shape": [64, 64],
                            "grid": [[2, 1, 4, 1], [2, 2, 2, 2]], "orientation": "col_major")"),
                R"(cores == 4 && grid_w == 3 && grid_h == 2 && shards == 2 && spare_cores == 2
      && uneven && shard_h == 64 && shard_row_bytes == 128 && orientation == col_major)");
  ExpectClauses(Sharded(R"("shape": [4, 50], "layout": "row_major")",
                        R"("strategy": "width", "shard_shape": [4, 32], "grid": [[0, 0, 1, 0]])"),
                "uneven && padded_w == 64 && spare_cores == 0");
}

TEST(Features, OfShardsThatAreDerivedOrInvalid) {
  const auto divided = [](std::string_view shape) {
    return Sharded(shape, R"("strategy": "block", "shard_from": "divide", "grid": [[0, 0, 1, 2]])");
  };
  ExpectClauses(divided(R"("shape": [96, 128])"), "shard_h == 32 && shard_w == 64 && !uneven");
  ExpectClauses(divided(R"("shape": [9, 128])"), "shard_h == 3 && !has(shards)");
  ExpectClauses(divided(R"("shape": [10, 128])"), "cores == 6 && !has(shard_h) && !has(uneven)");
}

TEST(Features, OfAStep) {
  const std::string_view x = R"("shape": [2, 41, 70])";
  ExpectClauses(CaseOf(x, R"("op": "rms_norm", "inputs": ["x", null, "b"], "dtype": "float32")"),
                R"(op == rms_norm && inputs == 2 && !has(in1.rank) && in2.w == w && broadcast
      && !same_dtype && same_layout && same_memory && steps == 1 && chip == wormhole_n150
      && !shapes_only && args.epsilon == 1e-12 && out.dtype == in2.dtype && out.row_bytes == 280)");
  ExpectClauses(CaseOf(x, R"("op": "to_layout", "inputs": ["x"], "args": {"layout": "row_major"},
                             "memory": {"buffer": "l1"})"),
                R"(family == layout && family in [unary, layout] && args.layout != layout
      && out.layout == row_major && out.buffer == l1 && !has(out.cores))");
}

TEST(Features, OfArguments) {
  ExpectClauses(CaseOf(R"("shape": [])", R"("op": "sum", "inputs": ["x"])"), "!dim_padded");
  const std::string_view x = R"("shape": [2, 41, 70])";
  ExpectClauses(CaseOf(x, R"("op": "sum", "inputs": ["x"], "args": {"dim": [-1, 0]})"),
                R"(args.dim == [2, 0] && args.dim[0] == 2 && 0 in args.dim && !(1 in args.dim)
      && len(args.dim) == 2 && args.dim != 2 && args.keepdim == false && out.shape == [41])");
  ExpectClauses(CaseOf(x, R"("op": "softmax", "inputs": ["x"])"),
                "args.dim == rank - 1 && args.dim[0] == 2 && shape[args.dim] == 70");
  ExpectClauses(CaseOf(x, R"("op": "softmax", "inputs": ["x"], "args": {"dim": -9})"),
                "args.dim == -9 && !has(out.rank)");
  ExpectClauses(CaseOf(x, R"("op": "reshape", "inputs": ["x"], "args": {"shape": [-1, 70]})"),
                "args.shape[0] == -1 && out.h == 82");
  ExpectClauses(CaseOf(x, R"("op": "unsqueeze", "inputs": ["x"], "args": {"dim": -1})"),
                "args.dim == 3");
  ExpectClauses(CaseOf(x, R"("op": "pad", "inputs": ["x"],
                             "args": {"padding": [[0, 0], [1, 2], [3, 4]]})"),
                "args.padding[-2] == 3 && len(args.padding) == 6 && args.value == 0");
}

TEST(Features, OfPagesAndTheirBytes) {
  ExpectClauses(CaseOf(R"("shape": [3, 5, 40], "layout": "row_major")",
                       R"("op": "softmax", "inputs": ["x"], "dtype": "float32")"),
                R"(pages == 15 && page_bytes == 80 && out.page_bytes == 4096 && l1_bytes == 0
      && tiled_bytes == 6 * 2048 && dim_bytes == 2 * 2048 && !has(shard_pages))");
  ExpectClauses(Sharded(R"("shape": [4, 64, 32])",
                        R"("strategy": "nd", "shard_shape": [3, 32, 32], "grid": [[0, 0, 1, 0]])"),
                "pages == 8 && shard_rank == 3 && shard_pages == 3 && l1_bytes == 2 * 3 * 2048");
}

TEST(Features, OfValues) {
  Case c =
      CaseOf(R"("shape": [5], "data": {"kind": "values", "values": [0, "nan", 2, "-inf", 1]})");
  ExpectClauses(
      c, "zeros == 1 && non_finite == 2 && negatives == 1 && out.zeros == 2 && out.negatives == 0");
  c.shapes_only = true;
  ExpectClauses(c, "zeros == 0 && non_finite == 0 && !has(in1.zeros)");
}

TEST(Features, OfAWindow) {
  const auto pool = [](std::string_view args) {
    return CaseOf(R"("shape": [1, 1, 20, 8])", Cat(R"("op": "max_pool2d", "inputs": ["x"],
                  "args": {"input_size": [1, 4, 5], )",
                                                   args, "}"));
  };
  ExpectClauses(pool(R"("kernel": 2)"), "image_h == 4 && image_w == 5 && !partial_window");
  ExpectClauses(pool(R"("kernel": 2, "ceil_mode": true)"), "partial_window && !pointwise");
  ExpectClauses(pool(R"("kernel": [2, 5], "ceil_mode": true)"), "!partial_window");
  ExpectClauses(pool(R"("kernel": 1)"), "pointwise");
  ExpectClauses(pool(R"("kernel": 1, "stride": 2)"), "!pointwise");
  ExpectClauses(CaseOf(R"("shape": [1, 4, 5, 8])"), "!has(image_h) && !has(pointwise)");
}

TEST(Features, OfAConv) {
  const auto conv = [](std::string_view weight, std::string_view args) {
    return ParseCase(
               Cat(R"({"format": 1, "tensors": {"x": {"shape": [2, 4, 5, 8]}, "k": {"shape": )",
                   weight, R"(}}, "steps": [{"op": "conv2d", "inputs": ["x", "k"], "args": {)",
                   args, R"(}, "output": "y"}]})"))
        .value();
  };
  ExpectClauses(conv("[6, 8, 3, 2]", ""),
                "images == 2 && image_h == 4 && image_w == 5 && channels == 8 && out_channels == 6 "
                "&& kernel_h == 3 && kernel_w == 2 && out_image_h == 2 && out_image_w == 4 && "
                "out_pixels == 16 && !is_matmul");
  ExpectClauses(conv("[6, 8, 1, 1]", ""), "is_matmul");
  ExpectClauses(conv("[6, 4, 1, 1]", R"("groups": 2)"), "pointwise && !is_matmul");
  ExpectClauses(CaseOf(R"("shape": [1, 4, 5, 8])"), "!has(channels) && !has(out_pixels)");
}

TEST(Features, OfWhatAStepKeeps) {
  const auto sharded = [](std::string_view memory, std::string_view request) {
    return CaseOf(Cat(R"("shape": [32, 32], "memory": {"shard_shape": [32, 32], )", memory, "}"),
                  Cat(kRelu, request));
  };
  constexpr std::string_view kInL1 =
      R"("buffer": "l1", "strategy": "height", "grid": [[2, 1, 3, 4]])";
  ExpectClauses(sharded(kInL1, ""),
                "local_shards && keeps_shards && keeps_dtype && !grid_at_origin && "
                "last_column == 3 && last_row == 4");
  ExpectClauses(sharded(kInL1, R"(, "dtype": "float32", "memory": {"buffer": "dram"})"),
                "local_shards && !keeps_shards && !keeps_dtype");
  ExpectClauses(sharded(R"("buffer": "dram", "strategy": "height", "grid": [[0, 0, 0, 0]])",
                        R"(, "dtype": "bfloat16")"),
                "!local_shards && !keeps_shards && keeps_dtype && grid_at_origin");
}

TEST(Features, OfAllInputs) {
  const auto add = [](std::string_view shape, std::string_view value) {
    return ParseCase(Cat(R"({"format": 1, "tensors": {"x": {"shape": [2, 3, 4]}, "z": {"shape": )",
                         shape, R"(, "data": {"kind": "constant", "value": )", value,
                         R"(}}}, "steps": [{"op": "add", "inputs": ["x", "z"], "output": "y"}]})"))
        .value();
  };
  ExpectClauses(add("[2, 1, 4]", "1"), "same_batch && finite_data");
  ExpectClauses(add("[4]", "1"), "same_batch");
  ExpectClauses(add("[1, 3, 4]", R"("inf")"), "!same_batch && !finite_data");
}

TEST(Features, OfAnEarlierStepsOutput) {
  ExpectClauses(CaseOf(R"("shape": [4, 5])", R"("op": "sum", "inputs": ["x"], "args": {"dim": 0},
                          "output": "s"}, {"op": "exp", "inputs": ["s"])"),
                "steps == 2 && op == exp && shape == [5] && !has(data) && !has(padding)");
}

TEST(Features, AreAllInTheManual) {
  const std::string manual = ReadFile("docs/expressions.md").value();
  for (const FeatureEntry& feature : ListFeatures()) {
    EXPECT_EQ(ErrorOf(Cat("has(", feature.name, ")")), "");
    if (feature.name.starts_with("args.") || feature.name.starts_with("size.")) continue;
    EXPECT_NE(manual.find(Cat("`", feature.name, "`")), std::string::npos) << feature.name;
  }
}

TEST(Expression, ErrorsGiveTheColumnAndAdvice) {
  for (const auto& [text, message] : std::vector<std::array<std::string, 2>>{
           {"w > 1 && rnak == 2", R"(column 10: unknown word "rnak". Did you mean "rank"?)"},
           {"in1.dtpye == int32", R"(Did you mean "in1.dtype"?)"},
           {"args.keepdims", R"(Did you mean "args.keepdim"?)"},
           {"op in [relu, expp]", R"(Did you mean "exp"?)"},
           {"layout == TILE", R"(column 11: "TILE" is not one of tile, row_major. Did you)"},
           {"layout == bfloat16", R"(column 11: "layout" cannot be that: "bfloat16" is not one)"},
           {"dtype == 3", R"(column 10: "dtype" cannot be that: "3" is not one of bfloat16)"},
           {"w == tile", R"(column 6: "tile" is a word, not a number like "w")"},
           {"dtype < int32", R"(column 1: "dtype" is a word, not a number)"},
           {"w % 32", R"(column 1: "w % 32" is a number, not a condition)"},
           {"1 < w < 5", R"("1 < w" is a condition, not a number)"},
           {"shape == 3", "take one entry with [0]"},
           {"w[0] == 1", R"("w" is a number, not a list)"},
           {"shape[0.5] == 1", "not a whole number"},
           {"has(3)", "not a feature"},
           {"w = 3", R"(column 3: unexpected "="; write ==)"},
           {"w ≥ 3", R"(column 3: unexpected "\xe2", which is not ASCII)"},
           {"op == 'sum'", "words take no quotes"},
           {"w == 3x", R"(cannot read "3x" as a number)"},
           {"w == 1 and h == 1", R"(column 8: expected an operator such as && or ==, found "and")"},
           {"(w == 1", "column 8: expected \")\", found the end"},
           {"", "column 1: expected a feature"}}) {
    EXPECT_THAT(ErrorOf(text), HasSubstr(message)) << text;
  }
}

std::string Repeated(std::string_view text, int times) {
  return Join(std::vector(times, text), "");
}

TEST(Expression, LimitsLengthAndNesting) {
  EXPECT_THAT(ErrorOf(Repeated(" ", 70'000)), HasSubstr("longer than the limit"));
  for (const std::string_view piece : {"(", "!", "-", "[", "shape[", "len(", "1+"}) {
    EXPECT_THAT(ErrorOf(Repeated(piece, 10'000) + "1"), HasSubstr("nested deeper")) << piece;
  }
  EXPECT_EQ(ErrorOf(Repeated("w == 1 || ", 1000) + "false"), "");
}

TEST(Expression, SplitsIntoClauses) {
  const std::string text = " (w > 1 && h > 1) && (empty || rank == 2) ";
  const Expression expression = ParseCondition(text).value();
  EXPECT_EQ(expression.text(), text);
  const auto is = [](const char* clause) { return testing::Property(&Expression::text, clause); };
  EXPECT_THAT(expression.Clauses(),
              ElementsAre(is("w > 1"), is("h > 1"), is("(empty || rank == 2)")));
}

TEST(Expression, PinsTheClausesOfOneFeature) {
  const std::vector<Pin> pins = ParseCondition(R"((w % 32 == 17 || w == 4 * 1024) && h == w
      && in1.dtype in [int32] && args.keepdim == false && shape[0] > 2 && 1 in args.dim && has(shape)
      && shape[rank - 1] == 1 && shape == [1] && true && !has(out.dtype) && !(cores == 4)
      && (!has(args.scalar) || args.scalar > 0))")
                                    ->Pins();
  const auto on = [](const char* name) { return testing::Field(&Pin::feature, name); };
  ASSERT_THAT(pins, ElementsAre(on("w"), on("in1.dtype"), on("args.keepdim"), on("shape[0]")));
  EXPECT_THAT(pins[0].hints, ElementsAre(32, 17, 4096));
  EXPECT_TRUE(pins[0].accepts(49.0) && pins[0].accepts(4096.0) && !pins[0].accepts(32.0));
  EXPECT_TRUE(pins[1].accepts("int32") && !pins[1].accepts("uint8"));
  EXPECT_TRUE(pins[2].accepts(0.0) && !pins[2].accepts(1.0));
}

// Follows the grammar but not the types, so that many of these get past the parser.
std::string DrawText(Draw& draw, int depth) {
  if (depth == 0 || draw.Percent(30)) {
    if (draw.Percent(25)) return AllFeatures()[draw.Between(0, std::ssize(AllFeatures()) - 1)].name;
    return draw.Among({"0", "1", "-1", "2.5", "1e308", "nan", "w", "shape", "args.dim", "true",
                       "tile", "layout", "[]", "uneven"});
  }
  const std::string a = DrawText(draw, depth - 1);
  const std::string b = DrawText(draw, depth - 1);
  const char* infix = draw.Among({"&&", "||", "==", "!=", "<", " in ", "+", "*", "/", "%"});
  return draw.Weighted<std::string>({{8, Cat("(", a, infix, b, ")")},
                                     {1, Cat(a, "[", b, "]")},
                                     {1, Cat("[", a, ",", b, "]")},
                                     {2, Cat(draw.Among({"!", "-", "has", "len"}), "(", a, ")")}});
}

TEST(Expression, AnyTextIsRefusedWithAColumnOrCanBeEvaluated) {
  const Case c = CaseOf(R"("shape": [0, 5], "memory": {"strategy": "nd", "shard_shape": [],
                           "grid": [[0, 0, 1023, 1023]]})",
                        R"("op": "sum", "inputs": ["x"])");
  int parsed = 0;
  for (int i = 0; i < 40'000; ++i) {
    Draw draw(/*seed=*/1, i, /*attempt=*/0);
    std::string text = DrawText(draw, 3);
    if (draw.Percent(20)) text[draw.Between(0, std::ssize(text) - 1)] = draw.Between(0, 255);
    const absl::StatusOr<Expression> expression = ParseCondition(text);
    if (!expression.ok()) {
      ASSERT_TRUE(MessageOf(expression.status()).starts_with("column ")) << text;
      continue;
    }
    ++parsed;
    ASSERT_NE(Holds(*expression, c), Holds(ParseCondition(Cat("!(", text, ")")).value(), c));
    for (const Pin& pin : expression->Pins()) {
      ASSERT_NO_THROW(pin.accepts(1.0)) << text;
      ASSERT_NO_THROW(pin.accepts("tile")) << text;
    }
  }
  EXPECT_GT(parsed, 1000);
}

}  // namespace
}  // namespace tilefuzz
