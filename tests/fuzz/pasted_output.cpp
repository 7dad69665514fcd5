#include "formats/pasted/pasted.hpp"
#include "fuzz/every_format.hpp"
#include "query/question.hpp"

namespace truepeak::fuzz {

void pasted_output(const std::string& bytes) {
  const std::vector<core::Pasted> pasted = formats::read_pasted(bytes);
  // Many formats do not name the board, and would stop short of the rules.
  try {
    render_in_every_format(query::explain({}, pasted));
  } catch (const core::BadInput&) {
    render_in_every_format(query::explain({.gpu = "H100 SXM"}, pasted));
  }
}

}  // namespace truepeak::fuzz
