// cuBLASLt's log. From level 2 on, each multiply has one [Trace] record, which describes its matrices:
//   [...][Trace][cublasLtMatmul] A=0X7F00 Adesc=[type=R_16BF rows=64 cols=32 ld=64] B=... computeDesc=[...] algo=[...]
// The [Api] and [Info] records of higher levels are about the same calls.

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <map>
#include <tuple>

#include "core/base/text.hpp"
#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

// The value of " key=value", or of " key=[...]" without its brackets. Empty if it is absent or cut off.
std::string_view logged_value(std::string_view record, std::string_view key) {
  for (std::size_t at = record.find(key); at != npos; at = record.find(key, at + 1)) {
    const std::string_view rest = record.substr(at + key.size());
    if ((at > 0 && record[at - 1] != ' ') || !rest.starts_with('=')) continue;
    if (!rest.starts_with("=[")) return before(rest.substr(1), " ");
    return contains(rest, "]") ? before(rest.substr(2), "]") : std::string_view();
  }
  return {};
}

std::optional<core::Metric> metric_of_types(std::string_view input, std::string_view compute) {
  using core::Metric;
  const bool half_sums = compute.starts_with("compute_16f");
  if (contains(compute, "emulated")) return std::nullopt;
  if (input == "r_64f") return Metric::fp64;
  if (input == "r_16bf" || (input == "r_32f" && compute.ends_with("fast_16bf"))) return Metric::tensor_bf16;
  if (input == "r_16f" || (input == "r_32f" && compute.ends_with("fast_16f"))) {
    return half_sums ? Metric::tensor_fp16_acc16 : Metric::tensor_fp16;
  }
  if (input == "r_32f") return compute.ends_with("fast_tf32") ? Metric::tensor_tf32 : Metric::fp32;
  // FP6 runs at the rate of FP8.
  if (input.starts_with("r_8f") || input.starts_with("r_6f")) return Metric::tensor_fp8;
  if (input.starts_with("r_4f")) return Metric::tensor_fp4;
  return input == "r_8i" ? std::optional(Metric::tensor_int8) : std::nullopt;
}

bool is_transposed(std::string_view compute, std::string_view key) {
  return is_one_of(logged_value(compute, key), {"op_t", "op_c"});
}

// A column-major result is the row-major result of the mirrored product.
bool is_row_major(std::string_view matrix) { return logged_value(matrix, "order").ends_with("row"); }

core::Layout layout_of(std::string_view d, std::string_view compute) {
  using enum core::Layout;
  const bool second = is_transposed(compute, is_row_major(d) ? "transb" : "transa");
  if (is_transposed(compute, is_row_major(d) ? "transa" : "transb")) return second ? tt : tn;
  return second ? nt : nn;
}

class CublasltLogReader : public Reader {
 public:
  bool read(const Line& line) override {
    if (contains(line.text, "[cublaslt]")) {
      end_record();
      is_log_ = true;
      const std::string_view call = after(line.text, "[trace][");
      if (!before(call, "]").ends_with("matmul")) return true;
      record_ = after(call, "]");
      start_.number = line.number;
    } else if (start_.number != 0 && contains(line.text, "=") && record_.size() < longest_record) {
      // The rest of a record that was wrapped.
      record_.append(" ").append(line.text);
    } else {
      return false;
    }
    if (contains(line.text, "stream=")) end_record();
    return true;
  }

 private:
  static constexpr std::size_t longest_record = 4096;
  static constexpr std::uint64_t widest_alignment = 128;

  [[nodiscard]] std::uint64_t extent(std::string_view layout, std::string_view key) const {
    const std::string_view value = logged_value(layout, key);
    const std::uint64_t number = core::parse_number<std::uint64_t>(value).value_or(0);
    if (number == 0 || number >> 32 != 0) start_.refuse(fmt::format("the matrix's {}", key), value, "is not a size");
    return number;
  }

  [[nodiscard]] int alignment_bytes() const {
    std::uint64_t offsets = widest_alignment;
    for (const std::string_view matrix : {"a", "b", "c", "d"}) {
      const std::string_view layout = logged_value(record_, fmt::format("{}desc", matrix));
      const std::string_view type = after(logged_value(layout, "type"), "_");
      const std::uint64_t bits =
          core::parse_number<std::uint64_t>(type.substr(0, type.find_first_of("bfiu"))).value_or(0);
      for (const std::string_view key : {"ld", "stridedbatchoffset"}) {
        offsets |= core::parse_number<std::uint64_t>(logged_value(layout, key)).value_or(0) * bits / 8;
      }
      const std::string_view digits = after(logged_value(record_, matrix), "0x");
      std::uint64_t address = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), address, 16);
      offsets |= address;
    }
    return 1 << std::countr_zero(offsets);
  }

  [[nodiscard]] core::Shape shape(std::string_view a, std::string_view d, std::string_view compute) const {
    const bool transposed = is_transposed(compute, "transa");
    const bool row_major = is_row_major(d);
    const core::Shape sizes{.m = extent(d, row_major ? "rows" : "cols"),
                            .n = extent(d, row_major ? "cols" : "rows"),
                            .k = extent(a, transposed ? "rows" : "cols")};
    const bool too_large = static_cast<double>(sizes.m * sizes.n) * static_cast<double>(sizes.k) > 1e18;
    if (too_large || extent(a, transposed ? "cols" : "rows") != extent(d, "rows"))
      start_.refuse("the matrix A", a, "cannot give the result D");
    return sizes;
  }

  void add_record() {
    const std::string_view a = logged_value(record_, "adesc");
    const std::string_view d = logged_value(record_, "ddesc");
    const std::string_view compute = logged_value(record_, "computedesc");
    if (a.empty() || d.empty() || compute.empty()) return note_cut_line(start_.number);
    const auto metric = metric_of_types(logged_value(a, "type"), logged_value(compute, "computetype"));
    if (!metric) return note("Multiplies of complex, emulated or unknown types are left out.");
    for (const std::string_view layout : {a, d}) {
      if (logged_value(layout, "rows") == "0" || logged_value(layout, "cols") == "0")
        return note("Multiplies of empty matrices are left out.");
    }

    core::LoggedMultiply multiply{.shape = shape(a, d, compute),
                                  .layout = layout_of(d, compute),
                                  .metric = *metric,
                                  .alignment_bytes = alignment_bytes()};
    if (!logged_value(d, "batchcount").empty()) multiply.batch = extent(d, "batchcount");
    std::vector<core::LoggedMultiply>& all = gpu({}).multiplies;
    const auto [place, is_new] =
        places_.try_emplace({multiply.shape.m, multiply.shape.n, multiply.shape.k, multiply.batch, multiply.layout,
                             multiply.metric, multiply.alignment_bytes},
                            all.size());
    if (is_new) {
      all.push_back(multiply);
    } else {
      ++all[place->second].calls;
    }
  }

  void end_record() {
    if (start_.number != 0) add_record();
    start_ = {};
  }

  void finish() override {
    end_record();
    if (is_log_ && places_.empty()) note("cuBLASLt's log shows its multiplies with CUBLASLT_LOG_LEVEL=2 or more.");
  }

  using Key = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, core::Layout, core::Metric, int>;

  bool is_log_ = false;
  std::string record_;
  Line start_;  // only the number of the record's first line, which is 0 between records
  std::map<Key, std::size_t> places_;
};

}  // namespace

std::unique_ptr<Reader> cublaslt_log_reader() { return std::make_unique<CublasltLogReader>(); }

}  // namespace truepeak::formats::paste
