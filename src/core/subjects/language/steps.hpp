#pragma once

// The steps of a language model's ledger, in three groups.

#include <vector>

#include "core/subjects/language/language_ledger.hpp"
#include "core/subjects/language/setup.hpp"

namespace truepeak::core::language {

// From the peak to what this setup gives, none of which the user can win back.
std::vector<Finding> costs_of(const Setup& best, const Evidence& gpu);

// What the user's engine and its settings lose against the best setup.
struct Settings {
  Setup best;
  std::vector<Finding> findings;
};

Settings settings_of(const Setup& actual);

// What the state of the board loses. This puts the setup into that state.
std::vector<Finding> state_of(const Evidence& gpu, Setup& setup);

// What may account for a result that lies far from the steps, likeliest first.
std::vector<Candidate> guesses_at(double got, const Standing& standing, const LanguageEvidence& e, const Setup& setup);

// How to see where the model is, and to turn flash attention on.
const char* placement_check(const Engine& engine);
const char* flash_attention_switch(const Engine& engine);

}  // namespace truepeak::core::language
