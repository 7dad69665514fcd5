#include "core/compare/compare.hpp"
#include "core/compare/profiles.hpp"
#include "formats/json/digest_json.hpp"
#include "formats/json/json.hpp"
#include "formats/json/saved_text.hpp"
#include "formats/text/decoder.hpp"
#include "fuzz/every_format.hpp"
#include "report/comparison/comparison_report.hpp"

namespace truepeak::fuzz {
namespace {

void render_comparison(const core::compare::Comparison& comparison) {
  for (const bool verbose : {false, true})
    require_safe_on_a_terminal(report::render(comparison, {.all_ledgers = verbose}));
  formats::to_json(comparison);
  report::to_html(std::vector{report::page_of(comparison)});
  report::to_markdown(std::vector{report::page_of(report::anonymous(comparison))});
  report::to_csv(comparison);
  report::to_prometheus(comparison);
}

// Alone, and with its devices in reverse as a later profile.
void render_profile(const core::Profile& profile) {
  render_in_every_format(profile);
  const core::Profile reversed{{profile.devices.rbegin(), profile.devices.rend()}};
  render_comparison(core::compare::compare_profiles({"before", profile}, {"after", reversed}, 0.05));
}

void as_report(const std::string& text) {
  const auto kind = formats::kind_of(text);
  if (kind == "compare") return render_comparison(formats::comparison_from_json(text));
  if (kind == "explain") return render_in_every_format(formats::explanation_from_json(text));
  if (kind == "profile") return render_profile(formats::profile_from_json(text));
  render_in_every_format(formats::run_from_json(text));
}

// Runs on so many hosts, each slower than the one before.
core::compare::Runs copies_of(core::compare::Digest digest, int count) {
  core::compare::Runs runs;
  for (int copy = 0; copy < count; ++copy) {
    runs.add(std::to_string(copy) + ".json", digest);
    for (core::compare::Subject& subject : digest.subjects) {
      subject.origin.host = "node" + std::to_string(copy);
      subject.origin.uuid = subject.origin.host;
      for (core::compare::Score& score : subject.scores) {
        score.burst.value *= 0.9;
        if (score.sustained) score.sustained->value *= 0.9;
      }
    }
  }
  return runs;
}

// Side by side, against a baseline or as a fleet; one for each input, since rendering takes most of the time.
void as_compare(const std::string& text) {
  const core::compare::Digest digest = formats::DigestReader().read(text);
  const std::size_t way = text.size() % 3;
  core::compare::CompareRequest request{.runs = copies_of(digest, way == 2 ? 9 : 2), .tolerance = 0.05};
  if (way == 1) request.baseline = copies_of(digest, 1);
  render_comparison(core::compare::compare_runs(request));
}

}  // namespace

void saved_result(const std::string& bytes) {
  const std::string text = formats::text_of(bytes);
  unless_refused([&] { as_report(text); });
  as_compare(text);
}

}  // namespace truepeak::fuzz
