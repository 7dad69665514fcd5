#include "backends/cpu/openblas.hpp"

#include <fmt/core.h>

#include <memory>
#include <new>
#include <vector>

#include "core/base/text.hpp"
#include "platform/system.hpp"

namespace truepeak::cpu {
namespace {

// OpenBLAS reads these as it loads.
void configure(const Machine& machine) {
  platform::set_environment("OPENBLAS_NUM_THREADS", std::to_string(machine.team.size()));
  // Its idle threads would otherwise spin on the cores that the next benchmark needs.
  platform::set_environment("OPENBLAS_THREAD_TIMEOUT", "16");
  // On a processor newer than itself it falls back to SSE.
  if (!platform::environment("OPENBLAS_CORETYPE") && machine.kernels.vector_bytes > 16) {
    platform::set_environment("OPENBLAS_CORETYPE", machine.kernels.vector_bytes == 64 ? "SkylakeX" : "Haswell");
  }
}

// OpenBLAS maps a buffer for each thread, and tries for ever if it cannot. So the room is tried first, and untouched.
void require_room_for_buffers(std::size_t threads) {
  // 128 MiB in Debian's build, with a thread's stack and its heap. One more is for the library itself.
  constexpr std::size_t bytes_a_thread = std::size_t{208} << 20U;
  const auto release = [](void* block) { ::operator delete(block); };
  std::vector<std::unique_ptr<void, decltype(release)>> blocks;
  while (blocks.size() <= threads) {
    if (!blocks.emplace_back(::operator new(bytes_a_thread, std::nothrow), release))
      throw measure::CannotRun("too little host memory");
  }
}

// The calling thread maps its buffer in its first multiply, which must come before a benchmark has taken the room.
void map_own_buffer(const OpenBlas& blas) {
  constexpr int side = 256;  // smaller multiplies do without a buffer
  const std::vector<float> zeros(std::size_t{side} * side);
  std::vector<float> product(zeros.size());
  blas.sgemm(OpenBlas::row_major, OpenBlas::as_stored, OpenBlas::as_stored, side, side, side, 1, zeros.data(), side,
             zeros.data(), side, 0, product.data(), side);
}

OpenBlas load(const Machine& machine) {
  require_room_for_buffers(machine.team.size());
  configure(machine);
  std::string error;
  const auto library = platform::SharedLibrary::open(
      "TRUEPEAK_OPENBLAS", {platform::on_windows ? "libopenblas.dll" : "libopenblas.so.0"}, error);
  const std::string missing = std::string("OpenBLAS was not found: ") +
                              (platform::on_windows ? "put libopenblas.dll on the PATH"
                                                    : "install it with `sudo apt-get install libopenblas0-pthread`") +
                              ", or name its file in TRUEPEAK_OPENBLAS";
  if (!library) throw measure::CannotRun(missing);
  OpenBlas blas{.library = *library,
                .dgemm = measure::required<OpenBlas::Gemm<double>>(*library, "cblas_dgemm", missing),
                .sgemm = measure::required<OpenBlas::Gemm<float>>(*library, "cblas_sgemm", missing),
                .threads = measure::required<int()>(*library, "openblas_get_num_threads", missing)()};
  const auto text_from = [&](const char* name) { return measure::required<const char*()>(*library, name, missing)(); };
  const std::string words = text_from("openblas_get_config");  // "OpenBLAS 0.3.21 DYNAMIC_ARCH ..."
  const auto parts = core::split(words, ' ');
  blas.version =
      fmt::format("{} ({} kernels)", parts.size() > 1 ? parts[1] : words, text_from("openblas_get_corename"));
  map_own_buffer(blas);
  return blas;
}

}  // namespace

const OpenBlas& openblas(const Machine& machine) {
  static const OpenBlas loaded = load(machine);
  return loaded;
}

}  // namespace truepeak::cpu
