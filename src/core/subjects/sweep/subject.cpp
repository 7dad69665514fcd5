#include "core/subjects/sweep/subject.hpp"

#include <fmt/core.h>

namespace truepeak::core {
namespace {

constexpr Scale byte_scales[] = {{gibibyte, "GiB"}, {mebibyte, "MiB"}, {1024, "KiB"}};

std::string short_number(double value) { return value < 100 ? fmt::format("{:.3g}", value) : format_number(value); }

}  // namespace

std::optional<Subject> subject_of(std::string_view id, Axis axis) {
  const bool plain_memory = id == "memory.read" || id == "memory.write" || id == "memory.copy";
  if (axis == Axis::block) return plain_memory ? std::optional(Subject::blocks) : std::nullopt;
  if (axis == Axis::intensity) return id == "fp32" || id == "fp64" ? std::optional(Subject::roofline) : std::nullopt;
  if (plain_memory || id == "memory.triad") return Subject::buffer;
  if (id == "latency.memory") return Subject::latency;
  if (in_group(id, "gemm")) return Subject::multiply;
  if (in_group(id, "fft")) return Subject::transform;
  if (in_group(id, "pcie")) return Subject::transfer;
  return std::nullopt;
}

std::string_view parameter_of(Subject subject) {
  switch (subject) {
    case Subject::multiply: return "side";
    case Subject::transform: return "length";
    case Subject::blocks: return "block";
    case Subject::roofline: return "intensity";
    default: return "size";
  }
}

int buffers_of(std::string_view id) { return id == "memory.triad" ? 3 : id == "memory.copy" ? 2 : 1; }

std::optional<double> call_work(std::string_view id, Subject subject, double value) {
  if (subject == Subject::multiply) return 2 * value * value * value;
  if (subject == Subject::buffer || subject == Subject::transfer) return value * buffers_of(id);
  return std::nullopt;
}

std::string value_text(Subject subject, double value) {
  if (subject == Subject::roofline) return short_number(value);
  if (!counts_bytes(subject)) return fmt::format("{:.0f}", value);
  for (const Scale scale : byte_scales) {
    if (value >= scale.factor) return fmt::format("{} {}", short_number(value / scale.factor), scale.name);
  }
  return fmt::format("{:.0f} B", value);
}

}  // namespace truepeak::core
