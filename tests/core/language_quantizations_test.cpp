#include <gmock/gmock.h>

#include <set>

#include "core/catalog/language/models.hpp"
#include "core/catalog/language/quantization.hpp"
#include "support/language_figures.hpp"
#include "support/property.hpp"

namespace truepeak::core {
namespace {

WeightBytes bytes_of_model(std::string_view model, std::string_view quantization, bool gguf) {
  return weight_bytes(find_model(model).model, find_quantization(quantization), gguf);
}

TEST(Quantizations, AreReadInAnySpelling) {
  const std::pair<const char*, const char*> cases[] = {{"q4_k_m", "Q4_K_M"},
                                                       {"Q4KM", "Q4_K_M"},
                                                       {"Q4_K - Medium", "Q4_K_M"},
                                                       {"q4", "Q4_K_M"},
                                                       {"mostly Q4_0 (guessed)", "Q4_0"},
                                                       {"IQ4_XS - 4.25 bpw", "IQ4_XS"},
                                                       {"iq3_s-2.81bpw", "IQ3_S-2.81bpw"},
                                                       {"Q4_K_XL", "UD-Q4_K_XL"},
                                                       {"UD-IQ4_XS", "IQ4_XS"},
                                                       {"fp16", "F16"},
                                                       {"FP4", "NVFP4"},
                                                       {"w8a8", "INT8"},
                                                       {"int4", "INT4"},
                                                       {"gptq", "GPTQ-Int4"},
                                                       {"bnb", "NF4"}};
  for (const auto& [name, id] : cases) EXPECT_EQ(find_quantization(name).id, id) << name;
  for (const std::string& id : quantization_ids()) EXPECT_EQ(find_quantization(id).id, id);
  for (const char* name : {"", "Q9_K", "bpw", "4bpw", "Q4_0-0bpw", "Q4_0-99bpw", "UD-AWQ"}) {
    EXPECT_FALSE(quantization_named(name)) << name;
  }
  EXPECT_THAT(complaint_of([] { find_quantization("Q4_K_N"); }), testing::HasSubstr("Q4_K_M"));
}

TEST(Quantizations, LooseNamesFollowTheKindOfFile) {
  EXPECT_EQ(quantization_named("4bit", true).value().id, "Q4_K_M");
  EXPECT_EQ(quantization_named("4-bit", false).value().id, "INT4");
  EXPECT_EQ(quantization_named("int8", true).value().id, "Q8_0");
  EXPECT_EQ(quantization_named("AWQ", true).value().id, "AWQ");
  EXPECT_EQ(quantization_near(4.9, true).id, "Q4_K_M");
  EXPECT_EQ(quantization_near(8.5, false).id, "FP8");
}

TEST(Quantizations, GiveTheSizesOfPublishedFiles) {
  const auto rows = language_figures("speeds.csv");
  if (rows.empty()) GTEST_SKIP() << "the third-party files are not at ../shared";
  std::set<std::string> unread;
  std::set<std::tuple<std::string, std::string, double>> files;
  for (const Figures& row : rows) {
    if (!row.at("quant").empty() && !quantization_named(row.at("quant"))) unread.insert(row.at("quant"));
    if (row.at("weights_bytes").empty()) continue;
    files.emplace(row.at("model"), row.at("quant"), std::stod(row.at("weights_bytes")));
  }
  EXPECT_THAT(unread, testing::ElementsAre("APEX-MTP-I-Mini"));
  std::vector<double> errors;
  for (const auto& [model, quantization, bytes] : files) {
    errors.push_back(std::abs(bytes_of_model(model, quantization, true).total() / bytes - 1));
    EXPECT_LT(errors.back(), 0.08) << model << " " << quantization;
  }
  EXPECT_LT(median_of_errors(errors), 0.01);
}

TEST(Quantizations, LeaveSomePartsLarger) {
  const LanguageModel llama = find_model("Llama-3.1-8B").model;
  EXPECT_EQ(bytes_of_model(llama.name, "AWQ", false).head, 2 * llama.head_parameters());
  EXPECT_EQ(bytes_of_model(llama.name, "FP8", false).dense, llama.dense_parameters());
  EXPECT_EQ(bytes_of_model(llama.name, "F32", false).total(), 4 * llama.parameters);
  EXPECT_EQ(bytes_of_model("Llama-3.2-1B", "Q8_0", true).embedding, 0);

  const LanguageModel oss = find_model("gpt-oss-20b").model;
  EXPECT_EQ(bytes_of_model(oss.name, "MXFP4", false).dense, 2 * oss.dense_parameters());
  EXPECT_EQ(bytes_of_model(oss.name, "F16", true).experts, bytes_of_model(oss.name, "MXFP4", true).experts);
  EXPECT_EQ(bytes_of_model(oss.name, "BF16", false).total(), 2 * oss.parameters);
}

RC_GTEST_PROP(Quantizations, DivideAKnownSizeAmongTheParts, (bool gguf)) {
  const LanguageModel& model =
      language_models().at(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, language_models().size())));
  const double total = model.parameters * any_between(0.2, 4);
  const WeightBytes bytes =
      weight_bytes(model, find_quantization(*rc::gen::elementOf(quantization_ids())), gguf, total);
  RC_ASSERT(std::abs(bytes.total() / total - 1) < 1e-12);
  RC_ASSERT(bytes.dense > 0);
  RC_ASSERT((bytes.experts > 0) == (model.experts.count > 0));
}

}  // namespace
}  // namespace truepeak::core
