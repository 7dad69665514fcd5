#include "recorder/library/loaded_objects.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <functional>
#include <map>
#include <span>

namespace truepeak::recorder {
namespace {

using Address = ElfW(Addr);
using Visitor = std::function<void(const dl_phdr_info&)>;

// The program comes first. No library is unloaded meanwhile.
void for_each_object(Visitor visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* visitor) {
        (*static_cast<Visitor*>(visitor))(*object);
        return 0;
      },
      &visit);
}

std::span<const ElfW(Phdr)> segments_of(const dl_phdr_info& object) { return {object.dlpi_phdr, object.dlpi_phnum}; }

// The places into which the loader has written the address of this function.
std::vector<Address*> bindings_in(const dl_phdr_info& object, void* function) {
  std::map<ElfW(Sxword), Address> table;
  for (const auto& segment : segments_of(object)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (const auto* entry = std::bit_cast<const ElfW(Dyn)*>(object.dlpi_addr + segment.p_vaddr);
         entry->d_tag != DT_NULL; ++entry)
      table[entry->d_tag] = entry->d_un.d_ptr;
  }
  std::vector<Address*> places;
  for (const auto& [start, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, std::pair{DT_RELA, DT_RELASZ}}) {
    // The loader makes these addresses absolute, unless the table is read-only.
    const Address first = table[start] + (table[start] < object.dlpi_addr ? object.dlpi_addr : 0);
    for (const auto& relocation :
         std::span(std::bit_cast<const ElfW(Rela)*>(first), table[size] / sizeof(ElfW(Rela)))) {
      auto* place = std::bit_cast<Address*>(object.dlpi_addr + relocation.r_offset);
      if (ELF64_R_SYM(relocation.r_info) != 0 && relocation.r_offset % sizeof(Address) == 0 &&
          *place == std::bit_cast<Address>(function))
        places.push_back(place);
    }
  }
  return places;
}

// Nothing if the page is not this object's.
std::optional<int> protection_of(const dl_phdr_info& object, Address page, Address page_size) {
  std::optional<int> protection;
  for (const auto& segment : segments_of(object)) {
    const Address start = object.dlpi_addr + segment.p_vaddr;
    const Address end = start + segment.p_memsz;
    if (page + page_size <= start || page >= end) continue;
    // The loader protects only the pages that end inside this segment.
    if (segment.p_type == PT_GNU_RELRO && page + page_size <= end) return PROT_READ;
    if (segment.p_type == PT_LOAD)
      protection = PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
                   ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  }
  return protection;
}

bool overwrite(const dl_phdr_info& object, Address* place, Address value) {
  const auto page_size = static_cast<Address>(sysconf(_SC_PAGESIZE));
  const Address page = std::bit_cast<Address>(place) & ~(page_size - 1);
  const auto protection = protection_of(object, page, page_size);
  if (!protection || mprotect(std::bit_cast<void*>(page), page_size, *protection | PROT_WRITE) != 0) return false;
  *place = value;
  return mprotect(std::bit_cast<void*>(page), page_size, *protection) == 0;
}

}  // namespace

std::vector<std::filesystem::path> loaded_libraries() {
  std::vector<std::filesystem::path> files;
  for_each_object([&](const dl_phdr_info& object) { files.emplace_back(object.dlpi_name); });
  return files;
}

bool is_bound_in_program(void* function) {
  std::optional<bool> bound;
  for_each_object([&](const dl_phdr_info& object) {
    if (!bound) bound = !bindings_in(object, function).empty();
  });
  return bound.value_or(false);
}

// The loader and dlsym() read the library's symbol, so that is changed first, and then what has been bound already.
bool redirect(void* function, void* replacement) {
  Dl_info found{};
  ElfW(Sym)* symbol = nullptr;
  if (dladdr1(function, &found, reinterpret_cast<void**>(&symbol), RTLD_DL_SYMENT) == 0 || symbol == nullptr)
    return false;
  const auto target = std::bit_cast<Address>(replacement);
  bool done = false;
  for_each_object([&](const dl_phdr_info& object) {
    done = done || overwrite(object, &symbol->st_value, target - object.dlpi_addr);
  });
  for_each_object([&](const dl_phdr_info& object) {
    for (Address* place : bindings_in(object, function)) done = done && overwrite(object, place, target);
  });
  return done;
}

}  // namespace truepeak::recorder
