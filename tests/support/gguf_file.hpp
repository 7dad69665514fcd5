#pragma once

// Writes the header of a GGUF file.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace truepeak::gguf_files {

inline std::string little_endian(std::uint64_t value, int bytes = 8) {
  std::string text;
  for (int i = 0; i < bytes; ++i, value >>= 8U) text += static_cast<char>(value & 0xFFU);
  return text;
}

inline std::string counted(const std::string& text) { return little_endian(text.size()) + text; }

// Each of these is a value after the number of its type.
inline std::string text_value(const std::string& text) { return little_endian(8, 4) + counted(text); }
inline std::string number_value(std::uint64_t number) { return little_endian(4, 4) + little_endian(number, 4); }

inline std::string list_start(std::uint64_t type, std::uint64_t length) {
  return little_endian(9, 4) + little_endian(type, 4) + little_endian(length);
}

inline std::string numbers_value(const std::vector<std::uint64_t>& numbers) {
  std::string bytes = list_start(5, numbers.size());
  for (const std::uint64_t number : numbers) bytes += little_endian(number, 4);
  return bytes;
}

inline std::string tokens_value(std::uint64_t count) {
  std::string bytes = list_start(8, count);
  for (std::uint64_t i = 0; i < count; ++i) bytes += counted(std::to_string(i));
  return bytes;
}

struct Format {
  std::uint32_t id = 0;
  double bytes_per_value = 0;
};

inline constexpr Format f16_format{1, 2};
inline constexpr Format q4_k_format{12, 144.0 / 256};
inline constexpr Format q6_k_format{14, 210.0 / 256};

class GgufFile {
 public:
  explicit GgufFile(std::string architecture) : architecture_(std::move(architecture)) {
    set("general.architecture", text_value(architecture_));
  }

  // A key that starts with a dot belongs to the architecture.
  GgufFile& set(const std::string& key, const std::string& value) {
    values_[key.starts_with('.') ? architecture_ + key : key] = value;
    return *this;
  }

  GgufFile& set(const std::string& key, int number) { return set(key, number_value(static_cast<unsigned>(number))); }

  GgufFile& tensor(const std::string& name, const std::vector<std::uint64_t>& sides, Format format = q4_k_format) {
    table_ += counted(name) + little_endian(sides.size(), 4);
    double bytes = format.bytes_per_value;
    for (const std::uint64_t side : sides) {
      table_ += little_endian(side);
      bytes *= static_cast<double>(side);
    }
    table_ += little_endian(format.id, 4) + little_endian(weight_bytes_);
    weight_bytes_ += static_cast<std::size_t>(bytes);
    ++tensors_;
    return *this;
  }

  [[nodiscard]] std::string header(std::uint32_t version = 3) const {
    std::string bytes = "GGUF" + little_endian(version, 4) + little_endian(tensors_) + little_endian(values_.size());
    for (const auto& [key, value] : values_) bytes += counted(key) + value;
    return bytes + table_;
  }

  [[nodiscard]] std::string whole() const {
    constexpr std::size_t alignment = 32;
    std::string bytes = header();
    bytes.resize((bytes.size() + alignment - 1) / alignment * alignment + weight_bytes_);
    return bytes;
  }

 private:
  std::string architecture_;
  std::map<std::string, std::string> values_;
  std::string table_;
  std::size_t tensors_ = 0;
  std::size_t weight_bytes_ = 0;
};

}  // namespace truepeak::gguf_files
