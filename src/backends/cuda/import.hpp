#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "measure/workload.hpp"
#include "platform/shared_library.hpp"

namespace truepeak::cuda {

template <typename Status>
struct Failure {
  const char* function;
  Status status;
};

// A structure of a library's functions, which is made on first use.
template <typename Library>
const Library& load_once() {
  static const Library library{};
  return library;
}

template <typename Signature>
class Import;

// A function of a library that is loaded at run time. Calling it throws on any status but success, by
// way of the raise() for that library's Failure.
template <typename Status, typename... Parameters>
class Import<Status(Parameters...)> {
 public:
  Import(const platform::SharedLibrary& library, const char* name)
      : name_(name), function_(measure::required<Status(Parameters...)>(library, name)) {}

  [[nodiscard]] Status status(Parameters... arguments) const { return function_(arguments...); }

  void operator()(Parameters... arguments) const {
    if (const Status result = function_(arguments...); result != Status{}) raise(Failure<Status>{name_, result});
  }

  // For releasing a resource, which can only fail once the context is lost anyway.
  void quietly(Parameters... arguments) const { function_(arguments...); }

 private:
  const char* name_;
  Status (*function_)(Parameters...);
};

// The move-only owner of a handle, which the member `Release` of `Library()` frees. For some handles 0 is a valid
// value.
template <typename Handle, auto Release, auto Library>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle), release_(&(Library().*Release)) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, std::nullopt)), release_(other.release_) {}
  Owned& operator=(Owned other) noexcept {
    handle_.swap(other.handle_);
    std::swap(release_, other.release_);
    return *this;
  }
  ~Owned() {
    if (handle_) release_->quietly(*handle_);
  }

  explicit operator bool() const { return handle_.has_value(); }
  [[nodiscard]] Handle get() const { return handle_.value(); }

 private:
  std::optional<Handle> handle_;
  // Kept, because Library() may throw and the destructor must not. clang-tidy also takes minutes to follow that call.
  decltype(&(Library().*Release)) release_ = nullptr;
};

// Gives `owner` the new handle that the function writes to its first parameter.
template <typename Owner, typename Status, typename Handle, typename... Rest>
void create(Owner& owner, const Import<Status(Handle*, Rest...)>& function, std::type_identity_t<Rest>... arguments) {
  Handle handle{};
  function(&handle, arguments...);
  owner = Owner(handle);
}

}  // namespace truepeak::cuda

// Declares a member with the function's own name and type, bound from a member called `library`. The
// second level expands names such as cuMemAlloc, which the headers map to versioned symbols.
#define TRUEPEAK_QUOTE(name) #name
// NOLINTNEXTLINE(bugprone-macro-parentheses): a name being declared takes none
#define TRUEPEAK_IMPORT(name) Import<decltype(::name)> name = {library, TRUEPEAK_QUOTE(name)}
