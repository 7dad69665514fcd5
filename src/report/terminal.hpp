#pragma once

#include <span>
#include <string>

#include "core/inventory.hpp"
#include "core/peaks.hpp"
#include "core/run.hpp"
#include "report/text.hpp"

namespace truepeak::report {

std::string render(const core::Run& run, const Style& style);
std::string render(const core::DataSheet& sheet);
std::string render(const core::Inventory& inventory);
std::string render(std::span<const core::Board> boards);

}  // namespace truepeak::report
