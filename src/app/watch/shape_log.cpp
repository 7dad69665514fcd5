#include "app/watch/shape_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "core/base/errors.hpp"
#include "core/base/text.hpp"
#include "platform/system.hpp"

namespace truepeak::app {
namespace {

// As many as `gemm --shapes` takes.
constexpr std::size_t most_multiplies = 10000;

}  // namespace

ShapeLog::ShapeLog(LogReader read) try : read_(std::move(read)) {
  for (const char* name : {"CUBLASLT_LOG_LEVEL", "CUBLASLT_LOG_MASK", "CUBLASLT_LOG_FILE"}) {
    if (platform::environment(name)) {
      throw core::BadInput(fmt::format("--save-shapes needs cuBLASLt's log, but {} is set already", name),
                           "unset it, or give your own log to `truepeak gemm --shapes`");
    }
  }
} catch (const std::system_error& error) {
  throw core::BadInput(fmt::format("cannot make a temporary folder for cuBLASLt's log: {}", error.code().message()),
                       "set TMPDIR to a folder that you can write");
}

// The library puts the id of each process in place of %i.
std::map<std::string, std::string> ShapeLog::environment() const {
  return {{"CUBLASLT_LOG_LEVEL", "2"}, {"CUBLASLT_LOG_FILE", (spool_.folder() / "%i.log").string()}};
}

void ShapeLog::start() {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(100))) drain();
  });
}

void ShapeLog::drain() {
  spool_.drain([&](const std::string& lines) {
    if (count(lines)) return;
    // One damaged line must not cost the others.
    for (const std::string_view line : core::split(lines, '\n')) {
      if (!line.empty() && !count(std::string(line) + "\n")) ++calls_left_out_;
    }
  });
}

bool ShapeLog::count(std::string lines) try {
  for (const core::Pasted& log : read_(std::move(lines))) {
    if (log.gpus.empty()) continue;
    for (const core::LoggedMultiply& logged : log.gpus.front().multiplies) {
      const Key key{logged.shape.m, logged.shape.n, logged.shape.k,        logged.batch,
                    logged.layout,  logged.metric,  logged.alignment_bytes};
      if (const auto [place, is_new] = multiplies_.try_emplace(key, logged); !is_new)
        place->second.calls += logged.calls;
    }
  }
  if (multiplies_.size() > 10 * most_multiplies) keep_the_largest();
  return true;
} catch (const core::BadInput&) {
  return false;
}

// Variable sequence lengths make many shapes, of which few matter.
void ShapeLog::keep_the_largest() {
  if (multiplies_.size() <= most_multiplies) return;
  std::vector<std::pair<double, Key>> by_work;
  by_work.reserve(multiplies_.size());
  for (const auto& [key, multiply] : multiplies_)
    by_work.emplace_back(
        multiply.shape.operations() * static_cast<double>(multiply.batch) * static_cast<double>(multiply.calls), key);
  std::ranges::sort(by_work, std::greater<>{});
  for (const auto& [work, key] : std::span(by_work).subspan(most_multiplies))
    calls_left_out_ += multiplies_.extract(key).mapped().calls;
}

std::vector<core::MultiplyCost> ShapeLog::finish(std::vector<std::string>& notes) {
  thread_ = {};  // stops and joins it
  drain();
  keep_the_largest();
  if (calls_left_out_ > 0) {
    notes.push_back(fmt::format(
        "The list leaves out calls that could not be read or are not among the {} largest multiplies: {} in all.",
        most_multiplies, calls_left_out_));
  }
  std::vector<core::MultiplyCost> costs;
  costs.reserve(multiplies_.size());
  for (const auto& [key, multiply] : multiplies_) costs.push_back({multiply});
  return costs;
}

}  // namespace truepeak::app
