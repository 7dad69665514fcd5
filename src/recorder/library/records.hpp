#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "recorder/library/cupti_interface.hpp"
#include "recorder/messages/messages.hpp"

namespace truepeak::recorder {

// Turns CUPTI's records into messages, and keeps those until they are sent. Any thread may call it.
class Records {
 public:
  explicit Records(const cupti::Functions& call) : call_(call) {}

  void read(std::uint8_t* buffer, std::size_t filled) noexcept;

  // Throws core::Error if so many have piled up that some were dropped.
  std::string take();

  // Whether a kernel may wait for another process, which in turn waits for a later launch of this one. The program
  // would then hang if it were made to wait for the GPU.
  [[nodiscard]] bool has_waiting_kernels();
  [[nodiscard]] bool has_several_gpus();
  // Whether the calling thread made a good part of the calls that were recorded.
  [[nodiscard]] bool were_called_from_this_thread();

 private:
  void read_record(const cupti::Kind* record);
  void add_kernel(const cupti::Kernel& kernel);
  void add_call(const cupti::ApiCall& call);
  template <typename Record>
  void add_work(const Record& record, std::string_view name, Work work);
  template <typename Record>
  void add_copy(const Record& copy);
  core::TextId number_of(std::string_view name);

  const cupti::Functions& call_;
  std::mutex mutex_;
  std::string messages_;
  bool overflowed_ = false;
  std::map<std::string, core::TextId, std::less<>> names_;
  std::set<int> devices_;
  std::vector<int> new_devices_;
  std::map<std::uint32_t, std::size_t> calls_by_thread_;
  bool has_waiting_kernels_ = false;
};

}  // namespace truepeak::recorder
