// Replays each corpus file on the device model, and checks that each fault fails its saved case.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "corpus/case_files.h"
#include "corpus/case_id.h"
#include "device_model/fault_catalogue.h"
#include "generators/generator.h"
#include "properties/testing/testing.h"

namespace tilefuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCorpus = "corpus/cases";

std::vector<std::string> CorpusFiles() {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(kCorpus)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".json" || path.extension() == ".jsonl") {
      files.push_back(path.lexically_relative(kCorpus).string());
    }
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Case> CasesAt(const std::string& relative_path) {
  const std::string path = Cat(kCorpus, "/", relative_path);
  std::vector<Case> cases;
  CaseFiles files({&path, 1});
  while (const std::optional<CaseText> text = files.Next()) cases.push_back(text->Parse().value());
  return cases;
}

std::string AsTestName(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return text;
}

using CorpusFile = testing::TestWithParam<std::string>;

TEST_P(CorpusFile, MeetsItsExpectation) {
  const std::vector<Case> cases = CasesAt(GetParam());
  ASSERT_FALSE(cases.empty());
  for (const Case& c : cases) {
    const Verdict verdict = CheckOnModel(c);
    EXPECT_EQ(MissedExpectation(c, verdict), std::nullopt)
        << c.name << ": " << verdict.FullMessage();
  }
}

// The index keeps apart files whose names differ only in punctuation.
INSTANTIATE_TEST_SUITE_P(Corpus, CorpusFile, testing::ValuesIn(CorpusFiles()),
                         [](const auto& test) {
                           return AsTestName(Cat(test.param, "_", test.index));
                         });

class EveryFault : public testing::TestWithParam<FaultEntry> {
 protected:
  std::string fault_ = std::string(GetParam().name);
  Case saved_ = CasesAt(Cat("faults/", fault_, ".json")).at(0);
};

TEST_P(EveryFault, BreaksItsSavedCase) {
  EXPECT_TRUE(CheckOnModel(saved_, {fault_}).failed());
  EXPECT_EQ(MissedExpectation(saved_, CheckOnModel(saved_)), std::nullopt);
}

// A fault that broke every call would prove nothing about the generator.
TEST_P(EveryFault, SparesOtherCasesOfItsOp) {
  const Generator generator = Generator::Make({.ops = {saved_.steps.back().op}}).value();
  bool some_pass = false;
  for (int64_t index = 0; index < 200 && !some_pass; ++index) {
    const Verdict verdict = CheckOnModel(generator.Generate(1, index).value(), {fault_});
    some_pass = verdict.outcome == Outcome::kPass && verdict.judged_elements > 1;
  }
  EXPECT_TRUE(some_pass);
}

INSTANTIATE_TEST_SUITE_P(Corpus, EveryFault, testing::ValuesIn(kFaultCatalogue),
                         [](const auto& test) { return AsTestName(std::string(test.param.name)); });

// Files of known issues hold these ids, so a change to how a case is spelled must not change them.
TEST(CaseId, StaysTheSameAndTakesInAllThatTheCaseDoes) {
  Case c = CaseOf(R"("x": {"shape": [2, 3]})", R"({"op": "sum", "inputs": ["x"], "output": "y"})");
  EXPECT_EQ(CaseId(c), "d24b22a413aa");
  c.name = "another";
  c.expect.outcome = Outcome::kPass;
  EXPECT_EQ(CaseId(c), "d24b22a413aa");
  ++c.tensors[0].data.seed;
  EXPECT_NE(CaseId(c), "d24b22a413aa");
}

struct FoundingFault {
  std::string fault;
  std::string report;  // How the names of its cases start.
  Property property;
};

using Founding = testing::TestWithParam<FoundingFault>;

TEST_P(Founding, BreaksACaseOfItsOwnReport) {
  EXPECT_TRUE(std::ranges::any_of(CasesAt("founding"), [](Case c) {
    c.shapes_only = true;  // None of them needs values to show, and PointNet's layers are large.
    return c.name.starts_with(GetParam().report) &&
           CheckOnModel(c, {GetParam().fault}).property == GetParam().property;
  }));
}

INSTANTIATE_TEST_SUITE_P(Corpus, Founding,
                         testing::ValuesIn<std::vector<FoundingFault>>({
                             {"conv-rows-from-padding", "conv2d", Property::kShape},
                             {"reduce-pads-from-logical", "mean", Property::kAcceptsValid},
                             {"surplus-shards-dropped", "relu", Property::kRefusesInvalid},
                             {"tilize-raises-rank", "embedding", Property::kRoundTrip},
                             {"conv-pads-input-channels-only", "conv1d", Property::kAcceptsValid},
                             {"conv-channels-from-padding", "conv1d", Property::kShape},
                             {"conv-never-slices", "conv1d", Property::kFits},
                             {"conv-ignores-buffer-space", "conv1d", Property::kFits},
                         }),
                         [](const auto& test) { return AsTestName(test.param.fault); });

}  // namespace
}  // namespace tilefuzz
