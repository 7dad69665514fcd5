#pragma once

// What the files of core/rules share. Other boxes use rules.hpp.

#include <fmt/core.h>

#include <initializer_list>

#include "core/rules/host_advice.hpp"
#include "core/rules/rules.hpp"

namespace truepeak::core::rules {

// The stages of a ledger, in order. Each has a file in stages/, which ends with the list of its rules.
std::vector<Finding> clock_stage(const Evidence& e);
std::vector<Finding> traffic_stage(const Evidence& e);
std::vector<Finding> board_stage(const Evidence& e);
std::vector<Finding> ceiling_stage(const Evidence& e);
std::vector<Finding> multiply_stage(const Evidence& e);
std::vector<Finding> call_stage(const Evidence& e);

// What these rules find, after any `earlier` findings.
std::vector<Finding> run_rules(const Evidence& e, std::initializer_list<Rule> rules, std::vector<Finding> earlier = {});

// The steps about `e.clock_mhz`, leaving the spells aside.
std::vector<Finding> findings_at_one_clock(const Evidence& e);

// A long load leaves the board well below its power limit.
bool has_power_to_spare(const Evidence& e);

// A clock explains a result, but excuses it only if healthy boards hold no higher one. Marks a finding about the clock
// as inconclusive or degraded where they do.
void compare_with_healthy_clocks(const Evidence& e, Finding& finding);

// The share of its rate that a transfer keeps for being pageable, which is 1 for any other work.
double kept_by_pageable(const Evidence& e);

// The remedy for a laptop that holds itself back.
void blame_power_saving(const Evidence& e, Finding& finding);

// "25% faster", for this ratio of speeds.
std::string speed_text(double gain);

// Limits that differ by less are one limit, rounded in two ways.
constexpr double same_power_limit = 1.03;

}  // namespace truepeak::core::rules
