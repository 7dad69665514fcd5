#pragma once

// The faults of the hardware that need no size: heat, the power brake, a false reading, a stuck clock and errors. They
// are found here whether the evidence is live, saved, pasted or typed.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/evidence/evidence.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

enum class Heat { unread, cool, warm, at_its_limit, overheated };

// By the board's own margin where it gives one, and otherwise by the temperature.
Heat heat_of(const Conditions& conditions);

inline constexpr const char* failed_cooling_advice =
    "Its cooling has failed: check the fans, the heat sink and the airflow.";

// For a board that reports a hardware slowdown.
std::string slowdown_advice(const Conditions& conditions);

// For a board whose clock is cut for a power that it cannot be drawing; nothing for any other.
std::optional<std::string> false_power_advice(const Evidence& e);

// The rules about a board's counters, whether they were read around a run of so many seconds or pasted.
std::vector<Concern> memory_error_concerns(const Health& health);
std::vector<Concern> link_error_concerns(const Health& health, double seconds);
std::vector<Concern> error_concerns(const Health& health, double seconds);

// All that the counters and the state show, and that `sized` does not hold already.
std::vector<Concern> hardware_concerns(const Evidence& e, std::span<const Finding> sized);

}  // namespace truepeak::core
