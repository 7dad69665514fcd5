#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "core/evidence/trace.hpp"

namespace truepeak::formats {

constexpr std::uint64_t largest_trace = 32'000'000'000;  // bytes, when unpacked

// A trace of PyTorch's profiler or an SQLite export of Nsight Systems, plain or gzipped. Throws core::BadInput, whose
// message names the file.
core::Trace read_trace(const std::filesystem::path& file, std::uint64_t most_bytes = largest_trace);

// The same, from the text that PyTorch's profiler wrote. The message calls it "it".
core::Trace read_pytorch_trace(std::string_view json);

// The traces in a folder of ranks, with rank2 before rank10. It passes over other files. Throws core::BadInput if there
// is none.
std::vector<std::filesystem::path> trace_files_in(const std::filesystem::path& folder);

}  // namespace truepeak::formats
