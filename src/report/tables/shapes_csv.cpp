#include "report/tables/shapes_csv.hpp"

#include <fmt/core.h>

namespace truepeak::report {

std::string shapes_csv(std::span<const core::MultiplyCost> costs) {
  std::string text = "m,n,k,batch,layout,format,calls,seconds,lost_seconds,cause\n";
  for (const core::MultiplyCost& cost : costs) {
    const core::LoggedMultiply& multiply = cost.multiply;
    text += fmt::format("{},{},{},{},{},{},{},{},{}\n", multiply.shape.m, multiply.shape.n, multiply.shape.k,
                        multiply.batch, id_of(multiply.layout), format_of(multiply.metric), multiply.calls,
                        cost.seconds > 0 ? fmt::format("{:.6f},{:.6f}", cost.seconds, cost.lost_seconds) : ",",
                        cost.cause ? id_of(*cost.cause) : "");
  }
  return text;
}

}  // namespace truepeak::report
