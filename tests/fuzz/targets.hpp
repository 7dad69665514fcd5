#pragma once

// Each takes any bytes as far as the program would. It may throw core::BadInput, and nothing else.

#include <stdexcept>
#include <string>

#include "core/base/errors.hpp"

namespace truepeak::fuzz {

void command_line(const std::string& bytes);
void gguf_header(const std::string& bytes);
void host_list(const std::string& bytes);
void matrix_market(const std::string& bytes);
void model_config(const std::string& bytes);
void pasted_output(const std::string& bytes);
void pytorch_trace(const std::string& bytes);
void saved_result(const std::string& bytes);
void shape_list(const std::string& bytes);
void typed_values(const std::string& bytes);

// For a step whose refusal must not keep the input from the next one.
template <typename Step>
void unless_refused(const Step& step) try {
  step();
} catch (const core::BadInput&) {  // NOLINT(bugprone-empty-catch)
}

inline void require(bool promise_kept, const char* promise) {
  if (!promise_kept) throw std::logic_error(promise);
}

}  // namespace truepeak::fuzz
