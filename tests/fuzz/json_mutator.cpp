// Most changes of bytes leave no JSON, and stop at the parser. Three times in four, this changes a value instead.

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <random>

#include "formats/json/saved_text.hpp"
#include "fuzz/targets.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace truepeak::fuzz {
namespace {

using Tree = nlohmann::json;

struct Place {
  Tree* parent;
  Tree::iterator value;
};

// By a walk down, so that the few keys near the top are met as often as the many samples.
Place somewhere_in(Tree& document, std::mt19937& random) {
  Place place{};
  Tree* parent = &document;
  do {
    place = {parent, std::next(parent->begin(), static_cast<std::ptrdiff_t>(random() % parent->size()))};
    for (const char* large : {"devices", "results", "evidence"}) {
      if (parent->contains(large) && random() % 3 > 0) place.value = parent->find(large);
    }
    parent = &*place.value;
  } while (parent->is_structured() && !parent->empty() && random() % 12 > 0);
  return place;
}

void change_a_value(Tree& document, std::mt19937& random) {
  static const Tree odd = Tree::parse(R"([0, -1, 1, 0.5, 1e-300, 1e-29, 1e29, 1e300, -1e29, 2147483647, 4294967296,
                                          9223372036854775808, null, true, false, "", "\u001b[2J", "é", [], {}])");
  const Tree other = *somewhere_in(document, random).value;
  const auto [parent, value] = somewhere_in(document, random);
  const auto choice = random() % 6;
  if (choice == 0) {
    parent->erase(value);
  } else if (choice == 1 && parent->is_array()) {
    parent->push_back(Tree(*value));
  } else if (choice == 2) {
    *value = other;
  } else if (choice == 3 && value->is_number()) {
    *value = value->get<double>() * std::exp2(std::normal_distribution(0.0, 4.0)(random));
  } else {
    *value = odd[random() % odd.size()];
  }
}

}  // namespace
}  // namespace truepeak::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  using namespace truepeak;
  std::mt19937 random(seed);
  fuzz::Tree document;
  if (random() % 4 > 0) {
    fuzz::unless_refused([&] { document = formats::parse_saved(std::string(data, data + size)); });
  }
  if (!document.is_object() || document.empty()) return LLVMFuzzerMutate(data, size, most);
  fuzz::change_a_value(document, random);
  const std::string text = document.dump().substr(0, most);
  std::ranges::copy(text, data);
  return text.size();
}
