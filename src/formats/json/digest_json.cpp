#include "formats/json/digest_json.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/version.hpp"
#include "formats/json/document.hpp"
#include "formats/json/json.hpp"
#include "formats/json/saved_text.hpp"

namespace truepeak::formats {
namespace {

using namespace core::compare;

// Ratios of these must stay finite, also when several are multiplied.
double sane_amount(const Json& number) {
  const auto value = number.get<double>();
  if (!(value > 1e-30 && value < 1e30)) throw core::BadInput(fmt::format("it has a figure of {}", value));
  return value;
}

std::optional<double> amount_in(const Json& object, const char* key) {
  return object.contains(key) ? std::optional(sane_amount(object.at(key))) : std::nullopt;
}

Level level_in(const Json& figure) {
  return {sane_amount(figure.at("value")), std::min(1.0, figure.value("spread", 0.0)), amount_in(figure, "clock_mhz")};
}

void take_ledger(const Json& ledger, Score& score) {
  take(ledger, "verdict", score.verdict);
  const Json& steps = ledger.at("steps");
  for (const Json& step : steps) {
    const auto cause = core::from_id<core::Cause>(step.at("cause").get_ref<const std::string&>());
    if (cause.value_or(core::Cause::unexplained) == core::Cause::unexplained) continue;
    score.steps.push_back(
        {*cause, sane_amount(step.at("to")) / sane_amount(step.at("from")), step.at("evidence").get<std::string>()});
  }
  score.steps.shrink_to_fit();
  if (score.verdict == core::Verdict::healthy) return;
  if (const Json guesses = ledger.value("candidates", Json::array()); !guesses.empty())
    score.guess = core::from_id<core::Cause>(guesses.front().at("cause").get<std::string>());
  if (const Json advice = ledger.value("advice", Json::array()); !advice.empty()) advice.front().get_to(score.reason);
}

class SubjectReader {
 public:
  SubjectReader(const Json& document, DigestReader::Topics& topics)
      : document_(document), kind_(document.at("kind").get<core::RunKind>()), topics_(topics) {}

  Subject read(const Json& json) {
    Subject subject{.device = json.get<core::Device>(),
                    .together = document_.value("together", false),
                    .shared = json.value("shared", false)};
    const core::Device& device = subject.device;
    subject.origin = {.host = document_.at("host").at("name").get<std::string>(),
                      .time = document_.at("time").get<std::string>(),
                      .name = device.name,
                      .board = device.cpu ? device.name : json.at("board").at("name").get<std::string>(),
                      .uuid = device.uuid};
    take(document_, "libraries", subject.software);
    if (device.gpu) {
      subject.origin.ordinal = device.gpu->ordinal;
      subject.origin.pci_address = device.gpu->pci_address;
    }
    if (device.settings.vbios) subject.software["vbios"] = *device.settings.vbios;
    take(json, "error", subject.error);
    take(json, "health", subject.health);
    take(json, "usual_power_limit_w", subject.power_limit_w);
    subject.seconds = json.value("seconds", 0.0);
    swept_ = json.contains("sweep") ? json.at("sweep").at("parameter").get<std::string>() : "";
    subject.scores.reserve(json.at("results").size());
    for (const Json& result : json.at("results")) subject.scores.push_back(score_of(result));
    return subject;
  }

 private:
  std::shared_ptr<const Topic> topic_of(const Json& result) {
    auto params = result.at("params").get<core::Params>();
    params.erase("peer_uuid");
    const auto id = result.at("id").get<std::string>();
    const auto unit = result.at("unit").get<core::Unit>();
    const auto metric = core::from_id<core::Metric>(result.value("metric", ""));
    std::string name =
        fmt::format("{} {} {} {} {}", id_of(kind_), swept_, id, id_of(unit), metric ? id_of(*metric) : "");
    for (const auto& [key, value] : params) {
      name += "\n" + key + "=";
      std::visit([&](const auto& shown) { name += fmt::format("{}", shown); }, value);
    }
    auto& topic = topics_[name];
    if (!topic) topic = std::make_shared<const Topic>(Topic::of(id, std::move(params), metric, unit, kind_, swept_));
    return topic;
  }

  Score score_of(const Json& result) {
    Score score{.topic = topic_of(result),
                .outcome = core::from_id<Outcome>(result.at("status").get<std::string>()).value_or(Outcome::absent)};
    if (!score.measured()) {
      score.reason = result.value("reason", "");
      return score;
    }
    score.burst = level_in(result.at("burst"));
    if (result.contains("sustained")) score.sustained = level_in(result.at("sustained"));
    score.peak = amount_in(result, "peak");
    score.roof = result.contains("roofline") ? amount_in(result.at("roofline"), "roof") : score.peak;
    if (result.contains("ledger")) take_ledger(result.at("ledger"), score);
    return score;
  }

  const Json& document_;
  core::RunKind kind_;
  DigestReader::Topics& topics_;
  std::string swept_;
};

bool is_explained_by_us(const Json& document) {
  return document.at("schema") == schema_version && document.value("version", "") == core::version &&
         std::ranges::all_of(document.at("devices"), [](const Json& device) {
           return std::ranges::all_of(device.at("results"), [](const Json& result) {
             return result.at("status") != "measured" || result.contains("burst");
           });
         });
}

}  // namespace

core::compare::Digest DigestReader::read(std::string_view text) try {
  Json document = Json::parse(without_objects("evidence", text));
  if (!document.contains("schema") || !document.contains("kind")) throw NothingToCompare("it is not truepeak's");
  const auto kind = document.at("kind").get<std::string>();
  if (core::from_id<core::RunKind>(kind).value_or(core::RunKind::watch) == core::RunKind::watch)
    throw NothingToCompare(fmt::format("what `truepeak {}` saves holds no benchmarks", command_for(kind)));
  if (!is_explained_by_us(document)) document = Json::parse(without_objects("evidence", to_json(run_from_json(text))));

  Digest digest;
  take(document, "id", digest.id);
  take(document, "complete", digest.complete);
  SubjectReader reader(document, topics_);
  for (const Json& device : document.at("devices")) digest.subjects.push_back(reader.read(device));
  if (digest.subjects.empty()) throw core::BadInput("the run ended before it measured a device");
  return digest;
} catch (const Json::exception& error) {
  // Without the text that the parser quotes, which in a damaged watch may be a part of the command line.
  const std::string_view message = error.what();
  throw core::BadInput(fmt::format("this is no saved run: {}", message.substr(0, message.find("; last read"))));
}

}  // namespace truepeak::formats
