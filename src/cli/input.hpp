#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "app/gemm/gemm.hpp"
#include "core/evidence/pasted.hpp"
#include "core/evidence/sparse_matrix.hpp"
#include "core/records/sweep.hpp"

namespace truepeak::cli {

// As an error quotes it; "-" is standard input.
std::string input_name(const std::string& path);
// Throws BadInput.
void require_standard_input_once(std::span<const std::string> paths);

// The text of a saved result, for a caller that names the file itself. Throws BadInput.
std::string saved_text(const std::string& path);
// Gives `read` that text. Throws BadInput, which names the file, also where it comes from `read`.
void read_saved(const std::string& path, const std::function<void(std::string)>& read);

// Matrix Market files, plain or gzipped; "-" is standard input. A matrix takes its file's base name, or the path where
// two would be alike, since the name identifies its results. Throws BadInput, which names the file and the line.
std::vector<std::shared_ptr<const core::SparseMatrix>> read_matrices(std::span<const std::string> paths);

// Throws BadInput, which names the file.
std::vector<std::string> read_hosts(const std::string& path);

// The tools' output in these files; "-" is standard input. Throws BadInput, which names the file.
std::vector<core::Pasted> read_files(std::span<const std::string> paths);

// A saved sweep, explained again. Throws BadInput.
core::SweepRun read_sweep(const std::string& path);

// The multiplies typed and those in the files, each once, with `defaults` for what they leave out. Throws BadInput.
app::JobList read_jobs(std::span<const std::string> shapes, std::span<const std::string> paths,
                       const app::MultiplyJob& defaults);

}  // namespace truepeak::cli
