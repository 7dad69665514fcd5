// The document of `profile`.

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "formats/json/document.hpp"
#include "formats/json/json.hpp"
#include "formats/json/saved_text.hpp"

namespace truepeak::formats {

constexpr auto fields_of(Tag<core::TraceTotals> /*tag*/) {
  using S = core::TraceTotals;
  return std::tuple{Field{"kernels", &S::kernels}, Field{"kernel_seconds", &S::kernel_seconds},
                    Field{"busy_seconds", &S::busy_seconds}, Field{"communication_seconds", &S::communication_seconds}};
}

constexpr auto fields_of(Tag<core::Place> /*tag*/) {
  using S = core::Place;
  return std::tuple{nullable("operation", &S::operation), nullable("shape", &S::shape), nullable("module", &S::module),
                    nullable("source", &S::source)};
}

constexpr auto fields_of(Tag<core::StepEstimate> /*tag*/) {
  using S = core::StepEstimate;
  return std::tuple{Field{"step_seconds", &S::step_seconds}, Field{"low", &S::low}, Field{"high", &S::high}};
}

constexpr auto fields_of(Tag<core::Fix> /*tag*/) {
  using S = core::Fix;
  return std::tuple_cat(std::tuple{Field{"cause", &S::cause}, Field{"change", &S::change}, Field{"title", &S::title},
                                   Field{"advice", &S::advice}, nullable("code", &S::code), Field{"place", &S::place}},
                        fields_of(Tag<core::StepEstimate>{}));
}

constexpr auto fields_of(Tag<core::Combination> /*tag*/) {
  return std::tuple_cat(std::tuple{Field{"changes", &core::Combination::changes}},
                        fields_of(Tag<core::StepEstimate>{}));
}

constexpr auto fields_of(Tag<core::ProfiledOperation> /*tag*/) {
  using S = core::ProfiledOperation;
  return std::tuple{Field{"name", &S::name},
                    Field{"kind", &S::kind},
                    nullable("shape", &S::shape),
                    nullable("format", &S::format),
                    nullable("module", &S::module),
                    nullable("source", &S::source),
                    Field{"calls", &S::calls},
                    Field{"seconds", &S::seconds},
                    nullable("attainable_seconds", &S::attainable_seconds),
                    nullable("flops", &S::flops),
                    nullable("bytes", &S::bytes),
                    nullable("cause", &S::cause)};
}

constexpr auto fields_of(Tag<core::Stretch> /*tag*/) {
  using S = core::Stretch;
  return std::tuple{Field{"start", &S::start}, Field{"seconds", &S::seconds}, nullable("stream", &S::stream),
                    nullable("cause", &S::cause), nullable("operation", &S::operation)};
}

constexpr auto fields_of(Tag<core::Unjudged> /*tag*/) {
  using S = core::Unjudged;
  return std::tuple{Field{"what", &S::what}, nullable("seconds", &S::seconds), nullable("remedy", &S::remedy)};
}

constexpr auto fields_of(Tag<core::BoardPrediction> /*tag*/) {
  using S = core::BoardPrediction;
  return std::tuple{Field{"board", &S::board}, Field{"seconds", &S::seconds}, Field{"notes", &S::notes}};
}

constexpr auto fields_of(Tag<core::Roof> /*tag*/) {
  return std::tuple{Field{"id", &core::Roof::id}, Field{"peak", &core::Roof::peak}};
}

// Without the ledger, the timeline, and the lists whose items a later version may give new ids.
constexpr auto fields_of(Tag<core::ProfiledStep> /*tag*/) {
  using S = core::ProfiledStep;
  return std::tuple{Field{"seconds", &S::seconds},
                    Field{"unprofiled_seconds", &S::unprofiled_seconds},
                    Field{"mean_seconds", &S::mean_seconds},
                    Field{"count", &S::count},
                    Field{"source", &S::source},
                    nullable("flops", &S::flops),
                    nullable("mfu", &S::mfu),
                    nullable("mfu_peak", &S::mfu_peak),
                    nullable("all_fixes", &S::all_fixes),
                    Field{"predictions", &S::predictions},
                    Field{"unjudged", &S::unjudged},
                    Field{"roofs", &S::roofs}};
}

// Without its step.
constexpr auto fields_of(Tag<core::ProfiledDevice> /*tag*/) {
  using S = core::ProfiledDevice;
  return std::tuple{Field{"name", &S::name},     nullable("board", &S::board),
                    nullable("rank", &S::rank),  nullable("world_size", &S::world_size),
                    Field{"index", &S::index},   Field{"file", &S::file},
                    Field{"format", &S::format}, Field{"trace", &S::trace}};
}

namespace {

Json profiled_step_json(const core::ProfiledStep& step) {
  Json json = step;
  json["ledger"] = step.ledger;
  // Other results work this out again from their evidence.
  json["ledger"]["key_advice"] = step.ledger.key_advice;
  json["fixes"] = step.fixes;
  json["operations"] = step.operations;
  json["timeline"] = as_columns(step.timeline);
  return json;
}

void require_amount(const char* key, std::optional<double> value) { require_within(key, value, 0, 1e30); }

// The views divide by these times, and look up these operations.
void check_profiled_step(const core::ProfiledStep& step) {
  require_positive("seconds", step.seconds);
  require_positive("unprofiled_seconds", step.unprofiled_seconds);
  require_positive("mean_seconds", step.mean_seconds);
  require_amount("flops", step.flops);
  require_amount("mfu", step.mfu);
  if (step.ledger.unit != core::Unit::seconds) refuse_field("unit", "of a step's ledger must be 's'");
  for (const core::Fix& fix : step.fixes) require_positive("step_seconds", fix.step_seconds);
  if (step.all_fixes) require_positive("step_seconds", step.all_fixes->step_seconds);
  for (const core::BoardPrediction& prediction : step.predictions) require_positive("seconds", prediction.seconds);
  for (const core::Roof& roof : step.roofs) require_positive("peak", roof.peak);
  for (const core::ProfiledOperation& operation : step.operations) {
    require_amount("seconds", operation.seconds);
    require_amount("attainable_seconds", operation.attainable_seconds);
    require_amount("flops", operation.flops);
    require_amount("bytes", operation.bytes);
  }
  for (const core::Stretch& stretch : step.timeline) {
    require_amount("seconds", stretch.seconds);
    if (stretch.operation && *stretch.operation >= step.operations.size())
      refuse_field("operation", "of the timeline is not among the step's operations");
  }
}

core::ProfiledStep read_profiled_step(const Json& json, std::vector<std::string>& notes) {
  core::ProfiledStep step;
  read_into(json, "step", step);
  step.ledger = read_saved_ledger(field_of(json, "ledger"));
  take(json.at("ledger"), "key_advice", step.ledger.key_advice);
  for (const Json& fix : list_of(json, "fixes")) {
    try {
      core::Fix known;
      read_into(fix, "fixes", known);
      step.fixes.push_back(std::move(known));
    } catch (const UnknownId& unknown) {
      notes.push_back(fmt::format("A fix is left out: {}.", unknown.what()));
    }
  }
  for (Json operation : list_of(json, "operations")) {
    // The timeline counts on each operation's place, so one of a new kind must stay.
    const auto kind = taken_or(operation, "kind", core::OperationKind::other);
    if (operation.is_object()) operation["kind"] = kind;
    read_into(operation, "operations", step.operations.emplace_back());
  }
  step.timeline = from_columns<core::Stretch>(field_of(json, "timeline"));
  check_profiled_step(step);
  return step;
}

}  // namespace

std::string to_json(const core::Profile& profile) {
  Json document = new_document("profile");
  document["notes"] = profile.notes;
  Json& devices = document["devices"] = Json::array();
  for (const core::ProfiledDevice& device : profile.devices)
    devices.emplace_back(device)["step"] = profiled_step_json(device.step);
  return to_text(document, -1);
}

core::Profile profile_from_json(std::string_view text) {
  const Json document = read_document(text);
  if (const auto kind = taken<std::string>(document, "kind"); kind != "profile")
    throw core::BadInput(fmt::format("it is the output of `truepeak {}`, which is no profile", command_for(kind)));
  core::Profile profile;
  take(document, "notes", profile.notes);
  if (list_of(document, "devices").empty()) refuse_field("devices", "is empty");
  for (const Json& json : document.at("devices")) {
    core::ProfiledDevice& device = profile.devices.emplace_back();
    read_into(json, "devices", device);
    device.step = read_profiled_step(field_of(json, "step"), profile.notes);
  }
  core::remove_repeats(profile.notes);
  return profile;
}

}  // namespace truepeak::formats
