#pragma once

// The words that several refusals share.

#include <string_view>

namespace truepeak::formats::trace {

constexpr std::string_view no_gpu_events = "it has no GPU events: no kernel, copy or memset was recorded";

constexpr std::string_view how_to_record =
    "Give a file that PyTorch's profiler wrote with export_chrome_trace() or tensorboard_trace_handler(), or an SQLite "
    "export of Nsight Systems.";

constexpr std::string_view how_to_get_it_whole =
    "Copy it again, or record it again and let the program finish writing it. A full disk also leaves such a file.";

}  // namespace truepeak::formats::trace
