#include "formats/model/gguf/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/errors.hpp"
#include "formats/model/model_file.hpp"
#include "formats/model/settings.hpp"
#include "formats/model/words.hpp"

namespace truepeak::formats::model {
namespace {

// Each is far above what real files have. Nothing is allocated for a count before its entries have been read.
constexpr std::uint64_t most_metadata_keys = 1U << 14U;
constexpr std::uint64_t most_tensors = 1U << 18U;
constexpr std::uint64_t longest_list = 1U << 24U;
constexpr std::uint64_t most_kept_numbers = 1U << 18U;
constexpr std::uint64_t longest_kept_text = 256;
constexpr std::uint64_t most_tensor_dimensions = 4;
constexpr double most_tensor_values = 1e13;

// In the order of their numbers in the file.
enum class ValueType { u8, i8, u16, i16, u32, i32, f32, boolean, text, list, u64, i64, f64 };
constexpr std::array<std::size_t, 13> value_bytes{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

[[noreturn]] void refuse_damaged(const std::string& what) {
  throw core::BadInput("its header is damaged: " + what, "download it again");
}

class HeaderReader {
 public:
  explicit HeaderReader(std::istream& file) : file_(file) {}

  GgufHeader read() {
    read_magic_and_version();
    const std::uint64_t tensors = count(8, most_tensors, "tensors");
    const std::uint64_t keys = count(8, most_metadata_keys, "keys");
    GgufHeader header;
    for (std::uint64_t i = 0; i < keys; ++i) {
      const std::string key = text();
      header.metadata[key] = value();
    }
    for (std::uint64_t i = 0; i < tensors; ++i) header.tensors.push_back(tensor());
    file_.clear();
    const std::streamoff here = file_.tellg();
    if (here >= 0 && file_.seekg(0, std::ios::end))
      header.bytes_after = static_cast<double>(static_cast<std::streamoff>(file_.tellg()) - here);
    return header;
  }

 private:
  void read_magic_and_version() {
    constexpr std::string_view magic = "GGUF";
    constexpr std::size_t telling_bytes = 64;
    std::string start = at_most(magic.size());
    if (start != magic) {
      start += at_most(telling_bytes);
      refuse_failed_download(start);
      throw core::BadInput("it does not start as a GGUF file does, so it is damaged or of another format",
                           give_a_model_file);
    }
    const std::uint64_t version = number(4);
    constexpr std::uint64_t low_half = 0xFFFF;
    if (version != 0 && (version & low_half) == 0)
      throw core::BadInput("it is a big-endian GGUF file", "give the little-endian file, or the model's config.json");
    if (version != 2 && version != 3)
      throw core::BadInput(fmt::format("it has version {} of GGUF, and only versions 2 and 3 are read", version),
                           "give the model's config.json instead");
  }

  std::string at_most(std::size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(static_cast<std::size_t>(file_.read(bytes.data(), std::ssize(bytes)).gcount()));
    return bytes;
  }

  // Skips the bytes if there is no place for them.
  void take(std::uint64_t size, char* place = nullptr) {
    if (size > allowance_) refuse_damaged(fmt::format("it claims more than {} MiB", largest_gguf_header >> 20U));
    allowance_ -= size;
    if (size == 0) return;
    const auto wanted = static_cast<std::streamsize>(size);
    if ((place ? file_.read(place, wanted) : file_.ignore(wanted)).gcount() == wanted) return;
    if (file_.bad()) throw core::BadInput("reading it failed");
    throw core::BadInput("its header is cut short", "download more of it; the first 20 MB hold the header");
  }

  std::uint64_t number(std::size_t size) {
    std::array<char, sizeof(std::uint64_t)> bytes{};
    take(size, bytes.data());
    static_assert(std::endian::native == std::endian::little);
    return std::bit_cast<std::uint64_t>(bytes);
  }

  std::uint64_t count(std::size_t size, std::uint64_t most, const char* what) {
    const std::uint64_t claimed = number(size);
    if (claimed > most) refuse_damaged(fmt::format("it claims {} {}, and the limit is {}", claimed, what, most));
    return claimed;
  }

  std::string text() {
    const std::uint64_t length = number(8);
    std::string kept(std::min(length, longest_kept_text), '\0');
    if (length > allowance_) refuse_damaged(fmt::format("it claims a text of {} bytes", length));
    take(kept.size(), kept.data());
    take(length - kept.size());
    return kept;
  }

  ValueType value_type() {
    const std::uint64_t type = number(4);
    if (type >= value_bytes.size()) refuse_damaged(fmt::format("a value has the unknown type {}", type));
    return static_cast<ValueType>(type);
  }

  nlohmann::json scalar(ValueType type) {
    const std::uint64_t bits = number(value_bytes.at(static_cast<std::size_t>(type)));
    switch (type) {
      case ValueType::i8: return static_cast<std::int8_t>(bits);
      case ValueType::i16: return static_cast<std::int16_t>(bits);
      case ValueType::i32: return static_cast<std::int32_t>(bits);
      case ValueType::i64: return static_cast<std::int64_t>(bits);
      case ValueType::f32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
      case ValueType::f64: return std::bit_cast<double>(bits);
      case ValueType::boolean: return bits != 0;
      default: return bits;
    }
  }

  nlohmann::json list() {
    const ValueType type = value_type();
    if (type == ValueType::list) throw core::BadInput("its header has a list of lists, which llama.cpp does not read");
    const std::uint64_t length = count(8, longest_list, "entries in a list");
    if (type == ValueType::text) {
      for (std::uint64_t i = 0; i < length; ++i) take(number(8));
    } else if (length > most_layers || kept_numbers_ > most_kept_numbers) {
      take(length * value_bytes.at(static_cast<std::size_t>(type)));
    } else {
      kept_numbers_ += length;
      nlohmann::json numbers = nlohmann::json::array();
      for (std::uint64_t i = 0; i < length; ++i) numbers.push_back(scalar(type));
      return numbers;
    }
    return nlohmann::json::object({{"length", length}});
  }

  nlohmann::json value() {
    const ValueType type = value_type();
    if (type == ValueType::text) return text();
    return type == ValueType::list ? list() : scalar(type);
  }

  Tensor tensor() {
    Tensor entry{text()};
    const std::uint64_t dimensions = count(4, most_tensor_dimensions, "dimensions of a tensor");
    for (std::uint64_t i = 0; i < dimensions; ++i) {
      entry.values *= static_cast<double>(number(8));
      if (i == 0) entry.row_length = entry.values;
      if (entry.values > most_tensor_values)
        refuse_damaged(fmt::format("the tensor '{}' is impossibly large", plain_text(entry.name)));
    }
    entry.type = static_cast<std::uint32_t>(number(4));
    entry.offset = number(8);
    return entry;
  }

  std::istream& file_;
  std::uint64_t allowance_ = largest_gguf_header;  // the bytes that may still be read
  std::uint64_t kept_numbers_ = 0;
};

}  // namespace

GgufHeader read_gguf_header(std::istream& file) { return HeaderReader(file).read(); }

}  // namespace truepeak::formats::model
