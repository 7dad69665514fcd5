#include <utf8/checked.h>

#include <algorithm>

#include "formats/json/json.hpp"
#include "formats/trace/nvtx_range.hpp"
#include "formats/trace/pytorch_json.hpp"
#include "fuzz/every_format.hpp"
#include "query/profile.hpp"

namespace truepeak::fuzz {
namespace {

bool is_utf8(const std::string& text) { return utf8::is_valid(text.begin(), text.end()); }

// The analysis indexes by these without a check.
void require_sound(const core::Trace& trace) {
  require(std::ranges::all_of(trace.texts, is_utf8), "every text is UTF-8");
  for (const core::TracedArguments& arguments : trace.arguments) {
    for (const core::TracedArgument& argument : arguments)
      require(is_utf8(argument.type) && is_utf8(argument.value), "every argument is UTF-8");
  }
  for (const core::HostEvent& event : trace.host) {
    require(event.start <= event.end && std::max(event.name, event.stack) < trace.texts.size() &&
                event.arguments < trace.arguments.size(),
            "a host event has a length, texts and arguments");
  }
  require(!trace.gpus.empty(), "there is a GPU");
  for (const auto& [device, gpu] : trace.gpus) {
    require(device >= 0 && !gpu.events.empty(), "each GPU has a number and did work");
    for (const core::GpuEvent& event : gpu.events)
      require(event.start <= event.end && event.name < trace.texts.size(), "a GPU event has a length and a name");
  }
}

void analyse(core::Trace trace) {
  query::Profiler profiler({.gpu = "H100 SXM", .on = {"Tesla T4"}});
  profiler.add(std::move(trace));
  const core::Profile profile = std::move(profiler).finish();
  render_in_every_format(profile);
  try {
    formats::profile_from_json(formats::to_json(profile));
  } catch (const core::BadInput&) {
    require(false, "a saved profile opens again");
  }
}

}  // namespace

void pytorch_trace(const std::string& bytes) {
  // In an export of Nsight Systems, PyTorch's ranges are the one thing that we parse ourselves.
  formats::trace::TraceBuilder ranges;
  formats::trace::nvtx_range(bytes, ranges);

  // Short blocks, whose ends fall anywhere in a token.
  const std::size_t block_size = 128 + bytes.size() % 64;
  std::string_view rest = bytes;
  core::Trace trace = formats::trace::read_pytorch_json([&] {
    std::string block(rest.substr(0, block_size));
    rest.remove_prefix(block.size());
    return block;
  });
  require_sound(trace);
  analyse(std::move(trace));
}

}  // namespace truepeak::fuzz
