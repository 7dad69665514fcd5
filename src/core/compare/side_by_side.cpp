#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/compare/checks.hpp"
#include "core/compare/noise.hpp"

namespace truepeak::core::compare {
namespace {

bool same_board(const Subject& one, const Subject& other) {
  return one.on_cpu() ? one.peer_group() == other.peer_group() : one.origin.board == other.origin.board;
}

// A card keeps its UUID when it moves, and a container's host name changes with every run.
bool same_device(const Subject& one, const Subject& other) {
  return same_board(one, other) &&
         (one.origin.uuid ? one.origin.uuid == other.origin.uuid : one.identity() == other.identity());
}

// A guest shares its host's memory and links with others that it cannot see, so each run meets another host.
bool moves_with_other_guests(Sighting sighting) {
  return in_group(sighting.score->topic->id, "pcie") && sighting.subject->device.settings.virtual_machine == true;
}

void set_against(Sighting first, Sighting other, Timed window, Cell& cell) {
  const Score& before = *first.score;
  const Score& after = *other.score;
  const bool same_host = first.subject->host() == other.subject->host() && !moves_with_other_guests(other);
  const auto metric = after.topic->metric;
  const bool follows_the_host = !metric || !(is_compute(*metric) || is_memory(*metric));
  const bool repeated = same_device(*first.subject, *other.subject) && (same_host || !follows_the_host);
  const UsualNoise usual = usual_noise(*after.topic, window, other.subject->on_cpu());
  const double noise = std::max(repeated ? usual.runs : usual.devices,
                                noise_of_samples(before.level(window), after.level(window), window));
  const auto beyond_noise = [&](double ratio) { return std::min(ratio, 1 / ratio) < 1 - noise; };
  const double ratio = after.speed(window) / before.speed(window);
  cell.ratio = ratio;
  cell.noise = noise;
  cell.change = !beyond_noise(ratio) ? Change::unchanged : ratio > 1 ? Change::faster : Change::slower;
  if (!same_board(*first.subject, *other.subject)) {
    if (!before.roof || !after.roof) return;
    cell.predicted_ratio = *after.roof / *before.roof;
  }
  if (beyond_noise(ratio / cell.predicted_ratio.value_or(1))) cell.steps = movements(first, other, window);
}

std::optional<Row> row_of(std::span<const Sighting> line) {
  const auto has = [](Outcome outcome) {
    return [outcome](const Sighting& each) { return each.score != nullptr && each.score->outcome == outcome; };
  };
  auto shown = std::ranges::find_if(line, has(Outcome::measured));
  const bool any_measured = shown != line.end();
  if (!any_measured) shown = std::ranges::find_if(line, has(Outcome::failed));
  if (shown == line.end()) return std::nullopt;

  const auto sustains = [&](const Sighting& each) { return has(Outcome::measured)(each) && each.score->sustained; };
  const bool alone = std::ranges::count_if(line, has(Outcome::measured)) < 2;
  const bool sustained = !any_measured || (sustains(*shown) && (alone || std::ranges::count_if(line, sustains) > 1));
  Row row{heading_of(*shown->score->topic, sustained ? Timed::sustained : Timed::burst)};
  for (const Sighting& each : line) {
    Cell& cell = row.cells.emplace_back(Cell{each.score != nullptr ? each.score->outcome : Outcome::absent});
    if (cell.status != Outcome::measured) continue;
    const Timed window = std::min(row.result.window, each.score->timed());
    if (window != row.result.window) cell.window = window;
    cell.value = each.score->level(window).value;
    if (&each != &*shown) set_against(*shown, each, window, cell);
  }
  return row;
}

std::vector<std::vector<Sighting>> lines_of(std::span<const Subject* const> columns) {
  std::vector<std::vector<Sighting>> lines;
  std::map<std::string_view, std::size_t> line_of;
  const auto place = [&](std::size_t column, const Score& score) {
    const auto [entry, is_new] = line_of.try_emplace(score.topic->key, lines.size());
    if (is_new) lines.emplace_back(columns.size());
    lines[entry->second][column] = {columns[column], &score};
  };
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (const Score& score : columns[column]->scores) {
      if (score.measured()) place(column, score);
    }
  }
  // A result that never ran lacks the parameters that it would have had.
  std::multimap<std::string_view, std::size_t> lines_of_id;
  for (std::size_t line = 0; line < lines.size(); ++line)
    lines_of_id.emplace(std::ranges::max(lines[line], {}, &Sighting::score).score->topic->id, line);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (const Score& score : columns[column]->scores) {
      if (score.measured()) continue;
      const auto [first, last] = lines_of_id.equal_range(score.topic->id);
      const auto open = std::find_if(first, last, [&](const auto& entry) {
        const std::vector<Sighting>& line = lines[entry.second];
        return line[column].score == nullptr &&
               std::ranges::includes(std::ranges::max(line, {}, &Sighting::score).score->topic->chosen,
                                     score.topic->chosen);
      });
      if (open == last) {
        place(column, score);
      } else {
        lines[open->second][column] = {columns[column], &score};
      }
    }
  }
  return lines;
}

bool has_changed(const Cell& cell, Outcome first) {
  return cell.change.value_or(Change::unchanged) != Change::unchanged ||
         (cell.status != first && cell.status != Outcome::absent && first != Outcome::absent);
}

bool is_excused_as_a_guest(const Cell& cell, Sighting sighting, Timed window) {
  return cell.change == Change::unchanged && moves_with_other_guests(sighting) &&
         std::abs(1 - cell.ratio.value()) > usual_noise(*sighting.score->topic, window, false).runs;
}

void note_software(std::span<const Subject* const> columns, std::vector<std::string>& notes) {
  std::map<std::string, std::vector<std::string>> versions;
  for (const Subject* column : columns) {
    for (const auto& [name, version] : column->software) {
      if (versions[name].empty() || versions[name].back() != version) versions[name].push_back(version);
    }
  }
  std::vector<std::string> differing;
  for (const auto& [name, seen] : versions) {
    if (seen.size() > 1) differing.push_back(fmt::format("{} ({})", name, fmt::join(seen, ", ")));
  }
  if (!differing.empty()) notes.push_back(fmt::format("They differ in {}.", fmt::join(differing, " and ")));
}

}  // namespace

SideBySide side_by_side(std::span<const Subject* const> columns) {
  const auto all = [&](auto alike) {
    return std::ranges::all_of(columns, [&](const Subject* each) { return alike(*columns.front(), *each); });
  };
  SideBySide table{all(same_device) ? Across::runs : all(same_board) ? Across::devices : Across::boards};
  for (const Subject* column : columns) table.columns.push_back(column->origin);
  note_software(columns, table.notes);
  if (!all([](const Subject& one, const Subject& other) { return one.together == other.together; }))
    table.notes.emplace_back("Only some of these runs loaded all of the host's GPUs at the same time.");

  bool sustained_left_out = false;
  bool moved_in_a_guest = false;
  for (const auto& line : lines_of(columns)) {
    auto row = row_of(line);
    if (!row) continue;
    for (std::size_t column = 0; column < line.size(); ++column) {
      const Cell& cell = row->cells[column];
      table.changed |= has_changed(cell, row->cells.front().status);
      sustained_left_out |= cell.value && line[column].score->timed() != row->result.window;
      moved_in_a_guest |= is_excused_as_a_guest(cell, line[column], row->result.window);
    }
    table.rows.push_back(*std::move(row));
  }
  if (sustained_left_out)
    table.notes.emplace_back("Where one of two runs has no sustained result, their short bursts are compared.");
  if (moved_in_a_guest)
    table.notes.emplace_back(
        "The PCIe rate changed, but no more than is usual in a virtual machine, whose host has other work.");
  return table;
}

}  // namespace truepeak::core::compare
