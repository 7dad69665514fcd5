#pragma once

// The output flags, and the files that they name.

#include <map>
#include <string>
#include <string_view>

namespace truepeak::cli {

// In the order of writing: the evidence comes first.
enum class Format { json, html, markdown, csv, prometheus, shapes, trace };

using Destinations = std::map<Format, std::string>;

inline constexpr std::string_view standard_output = "-";

const char* flag_of(Format format);
const char* description_of(Format format);
bool is_output_flag(std::string_view word);

// A flag's value, with each name of standard output as "-". Throws BadInput if it is another flag.
std::string read_destination(Format format, const std::string& typed);

bool takes_standard_output(const Destinations& destinations);

// Throws BadInput if a file cannot be written or two formats go to one place, so that nothing is measured in vain.
void check_destinations(const Destinations& destinations);

}  // namespace truepeak::cli
