#pragma once

// What both readers share: each text and each set of arguments is stored once, and no time is left that could overflow.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "core/evidence/trace.hpp"

namespace truepeak::formats::trace {

// Gives equal keys equal numbers.
class Numbering {
 public:
  Numbering() = default;
  Numbering(const Numbering&) = delete;
  Numbering& operator=(const Numbering&) = delete;

  template <typename Make>
  std::uint32_t number_of(std::string_view key, const Make& make) {
    if (last_ == nullptr || last_->first != key) {
      const auto known = numbers_.find(key);
      last_ = &*(known != numbers_.end() ? known : numbers_.emplace(key, static_cast<std::uint32_t>(make())).first);
    }
    return last_->second;
  }

  // From 0, in the order met.
  std::uint32_t number_of(std::string_view key) {
    return number_of(key, [&] { return numbers_.size(); });
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> numbers_;
  const std::pair<const std::string, std::uint32_t>* last_ = nullptr;  // neighbours often share a thread or a shape
};

class TraceBuilder {
 public:
  core::TextId text(std::string_view bytes);
  [[nodiscard]] const std::string& text_at(core::TextId id) const { return trace_.texts[id]; }

  // `parse` is called only for a new `key`, since a program repeats the same few shapes.
  std::uint32_t arguments(std::string_view key, const std::function<core::TracedArguments()>& parse);

  // The start and the duration may be anything. They replace the event's own times.
  void add(core::HostEvent event, core::Nanoseconds start, core::Nanoseconds duration);
  void add(int device, core::GpuEvent event, core::Nanoseconds start, core::Nanoseconds duration);

  // What is known of a device, whether or not it did any work.
  core::TracedGpu& gpu(int device) { return trace_.gpus[device]; }

  // It has no GPUs if none did any work. Throws core::BadInput.
  core::Trace finish() &&;

 private:
  core::Trace trace_;
  Numbering texts_;
  Numbering arguments_;
};

}  // namespace truepeak::formats::trace
