#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <random>
#include <set>

#include "core/base/text.hpp"
#include "support/property.hpp"
#include "unit/pasted_tokens.hpp"

namespace truepeak::formats::samples {
namespace {

// Everything that was read, in lower case.
std::string digest(const std::vector<core::Pasted>& all) {
  std::string all_text = json_of(all);
  const auto add = [&](const auto&... values) { ((all_text += fmt::format(" {}", values)), ...); };
  for (const core::Pasted& pasted : all) {
    for (const core::PastedGpu& gpu : pasted.gpus) {
      add(gpu.facts.capability.value_or(""), gpu.facts.sms.value_or(0), gpu.facts.memory_bytes.value_or(0),
          gpu.facts.mig.has_value());
      for (const auto& each : gpu.transfers)
        add(each.test, each.bytes_per_second, each.size.value_or(0), each.host_memory.has_value());
      for (const auto& each : gpu.rates) {
        add(each.test, each.wrong_results, each.shape.has_value());
        for (const double rate : each.operations_per_second) add(rate);
      }
      for (const auto& each : gpu.kernels)
        add(each.name, each.seconds.value_or(0), each.achieved_occupancy.value_or(0));
      for (const auto& each : gpu.multiplies) add(core::to_string(each.shape), each.alignment_bytes, each.calls);
      for (const auto& each : gpu.token_rates) add(described(each), described(each.settings));
      for (const auto& each : gpu.served) add(described(each), described(each.settings));
    }
  }
  return core::lower_case(all_text);
}

using Damage = std::function<std::string(const std::string&)>;

Damage replacing(const char* from, const char* to) {
  return [=](const std::string& text) { return replaced(text, from, to); };
}

Damage prefixing(const std::string& prefix) {
  return [=](const std::string& text) { return prefix + replaced(text, "\n", "\n" + prefix); };
}

std::string collapsed(std::string text) {
  text = replaced(text, "\t", " ");
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
  return replaced(text, "\n ", "\n");
}

// Editors differ in which marks they escape.
std::string escaped(const std::string& text, double share = 1, unsigned seed = 0) {
  std::mt19937 random(seed);
  std::bernoulli_distribution chosen(share);
  std::string with_escapes;
  for (const char letter : text) {
    if (std::ispunct(static_cast<unsigned char>(letter)) != 0 && chosen(random)) with_escapes += '\\';
    with_escapes += letter;
  }
  return with_escapes;
}

std::string digest_with_notes(const std::string& text) {
  const std::vector<core::Pasted> all = read_pasted(text);
  std::string whole = digest(all);
  for (const core::Pasted& pasted : all) {
    for (const std::string& note : pasted.notes) whole += note;
  }
  return whole;
}

// In an order in which they can follow one another.
const std::vector<Damage> damages{
    prefixing("2025-01-02 10:00:00,123 INFO "),
    prefixing("[rank0]: "),
    prefixing("web_1  | "),
    [](const std::string& text) {
      return "Hi, my GPU is slow.\n```console\nme@box:~$ ./run.sh\n" + text + "```\nAny ideas?\n";
    },
    replacing("\n", "\n\n"),
    replacing("\n", "\nThis is the part that I do not understand, sorry.\n"),
    collapsed,
    core::lower_case,
    prefixing("> > "),
    [](const std::string& text) {
      return replaced(replaced(replaced(text, "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
    },
    [](const std::string& text) { return escaped(text); },
    replacing("  ", "\t"),
    replacing(" ", "\xC2\xA0"),
    replacing("\n", "\033[0m\n\033[1;32m"),
    replacing("\n", "\r\n"),
    [](const std::string& text) { return "Gr\xFC\xDF Gott\n" + text; },
    as_utf16,
};

// Every value of the readings, as `"key": value`.
std::set<std::string> values_in(const std::vector<core::Pasted>& pasted) {
  std::set<std::string> values;
  const std::string json = replaced(replaced(replaced(json_of(pasted), "{", ","), "}", ","), ", ", ",");
  for (const std::string_view part : core::split(json, ',')) {
    if (part.find(':') != std::string_view::npos && !part.ends_with("[]")) values.emplace(part);
  }
  return values;
}

}  // namespace

TEST(PastedDamage, NoKindChangesTheResult) {
  for (const std::string& name : names) {
    const std::string clean = digest(read_pasted(text(name)));
    for (std::size_t kind = 0; kind < damages.size(); ++kind) {
      SCOPED_TRACE(fmt::format("{}, damage {}", name, kind));
      const std::string damaged = damages[kind](text(name));
      ASSERT_EQ(refusal(damaged), "");
      EXPECT_EQ(digest(read_pasted(damaged)), clean);
    }
  }
}

RC_GTEST_PROP(PastedDamage, NorDoSeveralKindsTogether, ()) {
  std::string pasted = text(*rc::gen::elementOf(names));
  const std::string clean = digest(read_pasted(pasted));
  for (const Damage& damage : damages) {
    if (any_between(0, 1) < 0.25) pasted = damage(pasted);
  }
  RC_ASSERT(digest(read_pasted(pasted)) == clean);
}

RC_GTEST_PROP(PastedDamage, NorDoMarkdownsEscapes, ()) {
  const std::string clean = text(*rc::gen::elementOf(names));
  std::string pasted = escaped(clean, any_between(0, 1), *rc::gen::arbitrary<unsigned>());
  if (*rc::gen::arbitrary<bool>()) pasted = escaped(pasted);
  if (*rc::gen::arbitrary<bool>()) pasted = replaced("> " + pasted, "\n", "\\\n> ");
  RC_ASSERT(digest_with_notes(pasted) == digest_with_notes(clean));
}

TEST(PastedDamage, RealFilesAreReadTheSameWithEscapes) {
  const auto files = third_party_files();
  if (files.empty()) GTEST_SKIP() << "the third-party files are not at ../shared";
  for (const std::filesystem::path& file : files) {
    SCOPED_TRACE(file.filename().string());
    const std::string clean = bytes_of(file);
    ASSERT_EQ(refusal(clean), "");
    const std::string expected = digest_with_notes(clean);
    EXPECT_EQ(expected.find("is left out. If it is"), std::string::npos);
    for (const double share : {0.5, 1.0}) EXPECT_EQ(digest_with_notes(escaped(clean, share)), expected);
  }
}

TEST(PastedDamage, ToolsDoNotDisturbEachOther) {
  std::map<std::string, core::Pasted> alone;
  for (const std::string& name : names) alone[name] = read_pasted(text(name)).at(0);
  for (const auto& [first, first_read] : alone) {
    for (const auto& [second, second_read] : alone) {
      if (first_read.format == second_read.format) continue;
      SCOPED_TRACE(fmt::format("{} and {}", first, second));
      const auto both = read_pasted(text(first) + text(second));
      EXPECT_EQ(digest(both), digest({first_read, second_read}));
      for (const core::Pasted& each : both) EXPECT_EQ(each.notes, std::vector<std::string>());
    }
  }
}

RC_GTEST_PROP(PastedDamage, ACutGivesNoNewValueInSilence, ()) {
  const std::string whole = text(*rc::gen::elementOf(names));
  const std::string cut = whole.substr(0, static_cast<std::size_t>(any_between(0, static_cast<double>(whole.size()))));
  if (!refusal(cut).empty()) return;
  const auto pasted = read_pasted(cut);
  if (!pasted.at(0).notes.empty()) return;
  const auto known = values_in(read_pasted(whole));
  for (const std::string& value : values_in(pasted)) RC_ASSERT(known.contains(value));
}

RC_GTEST_PROP(PastedDamage, AnyTextIsReadOrRefused, ()) {
  std::string pasted = text(*rc::gen::elementOf(names));
  for (int edit = 0; edit < 20 && !pasted.empty(); ++edit) {
    const auto at = static_cast<std::size_t>(any_between(0, static_cast<double>(pasted.size() - 1)));
    pasted.replace(at, static_cast<std::size_t>(any_between(0, 9)),
                   *rc::gen::element<std::string>("", "\n", ",", "\"", "|", "<", ">", ":", "-", "9e99", "[", "]", " ",
                                                  "\033[", "&#"));
  }
  refusal(pasted);
}

}  // namespace truepeak::formats::samples
