#include "report/tables/sheet.hpp"

#include "report/summary/result_summary.hpp"
#include "report/tables/csv_cell.hpp"

namespace truepeak::report {
namespace {

struct NamedCell {
  const char* column;
  std::string cell;
};

template <typename Enum>
std::string csv_id(std::optional<Enum> value) {
  return value ? std::string(id_of(*value)) : "";
}

// The columns are public: add them at the end, and never rename or remove one.
std::vector<NamedCell> named_cells(const Sheet& sheet, const SheetDevice& device, const SheetRow& row) {
  const core::Step* loss = row.ledger ? largest_loss(*row.ledger) : nullptr;
  return {{"command", csv_text(sheet.command)},
          {"run", csv_text(sheet.id)},
          {"time", csv_text(sheet.time)},
          {"complete", sheet.complete ? fmt::to_string(*sheet.complete) : ""},
          {"host", csv_text(sheet.host)},
          {"device", csv_text(device.id)},
          {"device_name", csv_text(device.name)},
          {"device_verdict", csv_id(device.verdict)},
          {"id", csv_text(row.id)},
          {"params", csv_text(row.params)},
          {"metric", csv_id(row.metric)},
          {"status", row.status},
          {"verdict", row.ledger ? std::string(id_of(row.ledger->verdict)) : ""},
          {"unit", row.id.empty() ? "" : std::string(id_of(row.unit))},
          {"value", csv_number(row.value)},
          {"burst", csv_number(row.burst)},
          {"sustained", csv_number(row.sustained)},
          {"spread", csv_number(row.spread)},
          {"peak", csv_number(row.peak)},
          {"expected", csv_number(row.expected)},
          {"clock_hz", csv_number(row.clock_hz)},
          {"power_w", csv_number(row.power_w)},
          {"speedup", csv_number(row.speedup)},
          {"main_loss", loss != nullptr ? std::string(id_of(loss->cause)) : ""},
          {"main_loss_share", loss != nullptr ? csv_number(-loss->change()) : ""},
          {"finding", row.finding},
          {"reason", csv_text(row.reason)},
          {"cold_fastest", csv_number(row.cold_fastest)}};
}

std::vector<NamedCell> named_cells(const core::ProfiledDevice& device, const core::ProfiledOperation& operation) {
  return {{"file", csv_text(device.file)},
          {"rank", csv_number(device.rank)},
          {"device", std::to_string(device.index)},
          {"device_name", csv_text(device.name)},
          {"name", csv_text(operation.name)},
          {"kind", std::string(id_of(operation.kind))},
          {"shape", csv_text(operation.shape)},
          {"format", csv_text(operation.format)},
          {"module", csv_text(operation.module)},
          {"source", csv_text(operation.source)},
          {"calls", std::to_string(operation.calls)},
          {"seconds", csv_number(operation.seconds)},
          {"attainable_seconds", csv_number(operation.attainable_seconds)},
          {"flops", csv_number(operation.flops)},
          {"bytes", csv_number(operation.bytes)},
          {"cause", csv_id(operation.cause)}};
}

template <typename Part>
std::string line_of_cells(const std::vector<NamedCell>& cells, Part NamedCell::*part) {
  std::vector<std::string> texts;
  texts.reserve(cells.size());
  for (const NamedCell& each : cells) texts.emplace_back(each.*part);
  return csv_line(texts);
}

std::string operations_csv(std::span<const Sheet> sheets) {
  std::string text = line_of_cells(named_cells({}, {}), &NamedCell::column);
  for (const Sheet& sheet : sheets) {
    for (const core::ProfiledDevice& device : sheet.profiled) {
      for (const core::ProfiledOperation& operation : device.step.operations)
        text += line_of_cells(named_cells(device, operation), &NamedCell::cell);
    }
  }
  return text;
}

}  // namespace

std::string to_csv(std::span<const Sheet> sheets) {
  if (!sheets.empty() && !sheets.front().profiled.empty()) return operations_csv(sheets);
  std::string text = line_of_cells(named_cells({}, {}, {}), &NamedCell::column);
  for (const Sheet& sheet : sheets) {
    for (const SheetDevice& device : sheet.devices) {
      const auto add = [&](const SheetRow& row) {
        text += line_of_cells(named_cells(sheet, device, row), &NamedCell::cell);
      };
      // A broken GPU has no results, but must not vanish from a fleet's table.
      if (device.error) add({.status = "unusable", .reason = *device.error});
      for (const SheetRow& row : device.rows) add(row);
    }
  }
  return text;
}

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
