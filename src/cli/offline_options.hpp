#pragma once

// The flags of the commands that need no GPU.

#include "cli/flags.hpp"
#include "cli/options.hpp"

namespace truepeak::cli {

CLI::App* add_explain(CLI::App& program, ExplainCommand& explain);
CLI::App* add_predict(CLI::App& program, query::PredictRequest& request);

}  // namespace truepeak::cli
