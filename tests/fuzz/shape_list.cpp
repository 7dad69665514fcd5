#include "formats/pasted/lists/lists.hpp"

#include "fuzz/targets.hpp"

namespace truepeak::fuzz {

void shape_list(const std::string& bytes) {
  for (const formats::ListedShape& listed : formats::read_shape_list(bytes).shapes)
    require(listed.shape.operations() > 0 && listed.batch != 0U, "a multiply has work to do");
}

}  // namespace truepeak::fuzz
