#pragma once

// Names such as results/{host}-{rank}-{device}.json, with which the tasks of a job fill one folder.

#include <string>

#include "core/records/run.hpp"

namespace truepeak::cli {

struct NameValues {
  std::string host;
  std::string rank;
  std::string device;
  std::string time;
  std::string id;
};

// Of this process and this run; without a device, that is "none".
NameValues name_values(const core::RunInfo& run, const core::Device* device);

bool has_placeholders(const std::string& name);
bool names_the_device(const std::string& name);

// No value can add a folder, hide the file or make it a flag. Throws BadInput for an unknown placeholder.
std::string fill_in(const std::string& name, const NameValues& values);

// Where a partial run goes if `path` must stay: run.partial.json for run.json, then run.partial-2.json and so on.
std::string partial_name(const std::string& path, int number);
// The reverse. Any other path is returned as it is.
std::string name_before_partial(const std::string& path);

}  // namespace truepeak::cli
