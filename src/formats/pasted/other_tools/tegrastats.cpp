// tegrastats: a line for each sample, with "RAM 721/7620MB ... EMC_FREQ 43%@2133 GR3D_FREQ 63%@[621] ... gpu@53.3C".

#include <utility>

#include "formats/pasted/known_formats.hpp"
#include "formats/pasted/words.hpp"

namespace truepeak::formats::paste {
namespace {

class TegrastatsReader : public Reader {
 public:
  bool read(const Line& line) override {
    const bool starts_sample = contains(line.text, "mb (lfb ");
    if (!starts_sample && !contains(line.text, "gr3d") && (snapshot_.empty() || !contains(line.text, "gpu@")))
      return false;
    if (starts_sample) finish();
    bool claimed = starts_sample;
    std::string_view previous;
    for (const std::string_view word : words_of(line.text)) {
      // Markdown can take the underscore out of a label.
      if (word == "freq") continue;
      const std::string_view label = std::exchange(previous, word);
      const bool has_load = word.find_first_of("%@") != npos;
      if (label == "ram" && word.ends_with("mb")) snapshot_.read(Field::memory, after(word, "/"), line);
      if (has_load && is_one_of(label, {"emc_freq", "emcfreq", "emc"})) read_clock(Field::memory_clock, word, line);
      if (has_load && is_one_of(label, {"gr3d_freq", "gr3dfreq", "gr3d"})) {
        read_gpu_load(word, line);
        claimed = true;
      }
      // A GPU that is powered down reads -256 C.
      if (word.starts_with("gpu@") && word != "gpu@-256c") {
        snapshot_.read(Field::temperature, after(word, "@"), line);
        claimed = true;
      }
    }
    return claimed;
  }

 private:
  void read_gpu_load(std::string_view word, const Line& line) {
    if (snapshot_.has_seen(Field::busy)) finish();
    snapshot_.read(Field::busy, before(word, "@"), line);
    read_clock(Field::sm_clock, word, line);
  }

  // "@318", or "@[1300,1300]" with a clock for each cluster.
  void read_clock(Field field, std::string_view word, const Line& line) {
    std::string_view clock = after(word, "@");
    if (clock.starts_with('[')) {
      if (!contains(clock, "]")) throw CutOff(line);
      clock = clock.substr(1, clock.find_first_of(",]") - 1);
    } else if (!line.ended && !clock.empty() && line.text.ends_with(word)) {
      throw CutOff(line);
    }
    snapshot_.read(field, clock, line, Unit::optional);
  }

  void finish() override { flush(snapshot_); }

  SnapshotBuilder snapshot_;  // kept from line to line, because mail and terminals wrap the long lines
};

}  // namespace

std::unique_ptr<Reader> tegrastats_reader() { return std::make_unique<TegrastatsReader>(); }

}  // namespace truepeak::formats::paste
