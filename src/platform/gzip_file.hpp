#pragma once

#include <future>
#include <memory>
#include <stdexcept>
#include <string>

struct gzFile_s;

namespace truepeak::platform {

class UnreadableFile : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A file, or standard input for "-", which is unpacked as it is read if it is gzipped. Throws UnreadableFile.
class GzipFile {
 public:
  explicit GzipFile(const std::string& path);

  // Empty at the end.
  std::string next_block();

 private:
  void read_ahead();

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::future<std::string> ahead_;
};

std::string gzipped(const std::string& bytes);

}  // namespace truepeak::platform
