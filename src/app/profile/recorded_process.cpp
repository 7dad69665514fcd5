#include "app/profile/recorded_process.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/base/version.hpp"

namespace truepeak::app {
namespace {

constexpr std::size_t most_kept_events = 500'000;  // of one GPU
constexpr double patience_with_many_events = 30;   // seconds of work
constexpr double patience_with_few_events = 300;
constexpr double longest_pause_in_work = 1;

// PyTorch's profiler leaves longer names as they are, and a kernel must have one name in both traces.
std::string demangled(const std::string& name) {
  constexpr std::size_t longest = 1024;
  if (!name.starts_with("_Z") || name.size() > longest) return name;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return text ? text.get() : name;
}

}  // namespace

void RecordedProcess::receive() {
  // A process that never pauses must not keep us from the others.
  constexpr int most_blocks = 256;
  for (int block = 0; line_ && block < most_blocks; ++block) {
    const std::size_t before = unread_.size();
    if (!line_->receive(unread_)) line_.reset();
    if (unread_.size() == before) break;
  }
  std::string_view rest = unread_;
  while (const auto message = recorder::take_message(rest))
    if (!problem) take(*message);
  unread_ = std::string(rest);
}

void RecordedProcess::take(const recorder::Message& message) {
  using namespace recorder;
  switch (message.subject) {
    case Subject::hello: {
      const auto hello = message.body<Hello>();
      if (hello.rank >= 0) trace_.rank = hello.rank;
      if (hello.world_size > 0) trace_.world_size = hello.world_size;
      if (message.text<Hello>() != core::version)
        problem.emplace("the recorder's library is of another version than truepeak", "install truepeak again");
      return;
    }
    case Subject::name: return trace_.texts.push_back(demangled(std::string(message.text<Name>())));
    case Subject::device: return take_device(message.body<Device>(), message.text<Device>());
    case Subject::work: return take_work(message.body<Work>());
    case Subject::call: return trace_.host.push_back(message.body<Call>().event);
    case Subject::trace_part: pytorch_json += message.text<TracePart>(); return;
    case Subject::done: --open_orders_; return;
    case Subject::problem: {
      const std::string text(message.text<Problem>());
      const std::size_t end = std::min(text.find('\n'), text.size());
      if (!message.body<Problem>().ends_the_recording) {
        why_no_shapes = text;
      } else {
        problem.emplace(text.substr(0, end), text.substr(std::min(end + 1, text.size())));
      }
      return;
    }
    default: return;
  }
}

void RecordedProcess::take_device(const recorder::Device& device, std::string_view name) {
  const core::GpuFacts facts{.ordinal = device.number,
                             .capability = fmt::format("{}.{}", device.major, device.minor),
                             .sms = device.sms,
                             .memory_bytes = device.memory_bytes,
                             .pci_address = device.pci_address.data()};
  gpus[device.number] = {{.name = std::string(name), .gpu = facts}, {device.uuid.begin(), device.uuid.end()}};
  core::TracedGpu& gpu = trace_.gpus[device.number];
  if (!name.empty()) gpu = {std::string(name), facts.sms, facts.capability, facts.memory_bytes};
}

void RecordedProcess::take_work(const recorder::Work& work) {
  Gpu& gpu = gpus.at(work.device);
  auto& events = trace_.gpus[work.device].events;
  events.push_back(work.event);
  if (events.size() > most_kept_events) {
    events.pop_front();
    gpu.sorted -= gpu.sorted > 0 ? 1 : 0;
  }
  working_seconds_ += std::min(std::exchange(since_work_, {}).seconds(), longest_pause_in_work);
  ++events_;
  if (work.event.kind != core::GpuEventKind::kernel) return;
  ++kernels;
  if (!variants_.emplace(work.event.name, work.registers).second) return;
  gpu.last_new_kernel = std::max(gpu.last_new_kernel, work.event.start);
  working_seconds_ = 0;
  events_ = 0;
}

void RecordedProcess::give(const recorder::Order& order) {
  std::string message;
  append(message, order);
  if (line_ && line_->send(message, 0)) ++open_orders_;
}

void RecordedProcess::signal(int number, int except) const {
  if (line_) line_->signal_peer(number, except);
}

void RecordedProcess::forget_events() {
  for (auto& [number, gpu] : gpus) {
    trace_.gpus[number].events.clear();
    gpu.sorted = 0;
  }
  trace_.host.clear();
  kernels = 0;
}

bool RecordedProcess::has_had_its_chance() const {
  return working_seconds_ > (events_ > most_kept_events ? patience_with_many_events : patience_with_few_events);
}

const core::Trace& RecordedProcess::trace() {
  for (auto& [number, gpu] : gpus) {
    auto& events = trace_.gpus[number].events;
    const auto new_ones = events.begin() + static_cast<std::ptrdiff_t>(std::exchange(gpu.sorted, events.size()));
    std::ranges::stable_sort(new_ones, events.end(), {}, &core::GpuEvent::start);
    std::ranges::inplace_merge(events, new_ones, {}, &core::GpuEvent::start);
  }
  return trace_;
}

core::ProgramSoFar RecordedProcess::so_far(int gpu) {
  const core::TracedGpu& traced = trace().gpus.at(gpu);
  return {.trace = trace_,
          .gpu = traced,
          .last_new_kernel = gpus.at(gpu).last_new_kernel,
          .lacks_its_start = traced.events.size() == most_kept_events};
}

}  // namespace truepeak::app
