#include "platform/gzip_file.hpp"

#include <fcntl.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <cerrno>
#include <climits>
#include <new>
#include <system_error>

namespace truepeak::platform {
namespace {

gzFile open_standard_input() {
#ifdef _WIN32
  _setmode(STDIN_FILENO, O_BINARY);
#endif
  return gzdopen(dup(STDIN_FILENO), "rb");
}

std::string read_gzip_block(gzFile file) {
  std::string block(std::size_t{1} << 20U, '\0');
  const int count = gzread(file, block.data(), static_cast<unsigned>(block.size()));
  int status = Z_OK;
  gzerror(file, &status);
  if (status == Z_ERRNO) throw UnreadableFile(std::generic_category().message(errno));
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_BUF_ERROR) throw UnreadableFile("its gzip data is cut short");
  if (status != Z_OK) throw UnreadableFile("its gzip data is corrupt");
  block.resize(static_cast<std::size_t>(count));
  return block;
}

}  // namespace

GzipFile::GzipFile(const std::string& path)
    : file_(path == "-" ? open_standard_input() : gzopen(path.c_str(), "rb"), gzclose) {
  if (!file_) throw UnreadableFile(std::generic_category().message(errno));
  gzbuffer(file_.get(), 1U << 17U);
  read_ahead();
}

// Unpacking takes as long as parsing, so they overlap.
void GzipFile::read_ahead() { ahead_ = std::async(read_gzip_block, file_.get()); }

std::string GzipFile::next_block() {
  std::string block = ahead_.get();
  read_ahead();
  return block;
}

std::string gzipped(const std::string& bytes) {
  constexpr int with_gzips_header = MAX_WBITS + 16;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()), .avail_in = static_cast<uInt>(bytes.size())};
  if (bytes.size() > INT_MAX) throw std::system_error(EFBIG, std::generic_category());
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, with_gzips_header, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, stream.avail_in), '\0');
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace truepeak::platform
