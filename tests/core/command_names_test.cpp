#include "core/subjects/watch/command_names.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "support/property.hpp"

namespace truepeak::core {
namespace {

std::vector<std::string> typed_line(std::string_view line) {
  const auto words = split(line, ' ');
  return {words.begin(), words.end()};
}

std::string names_in(const std::vector<std::string>& words) {
  return fmt::to_string(fmt::join(with_names_only({words}).words, " "));
}

// In a line, @ marks each place where a secret is tried. No line keeps one.
constexpr std::pair<const char*, const char*> lines_and_names[] = {
    {"./build/app @ --key @ --key=@", "app"},
    {"/home/@/venv/bin/python3.12 -u -X @ /data/@/train.py @", "python3.12 train.py"},
    {R"(C:\@\Python.exe @\train.py @)", "Python.exe train.py"},
    {"python -m pkg.train @", "python -m pkg.train"},
    {"python -c @ @", "python"},
    {"python -uc @ @", "python"},
    {"python -c@ 8 @", "python"},
    {"python - @", "python"},
    {"python --unknown @ @", "python"},
    {"python -m torch.distributed.run --nnodes=@ train.py @", "python -m torch.distributed.run train.py"},
    {"bash -c @ @", "bash"},
    {"bash -ex job.sh @", "bash job.sh"},
    {"node --eval=@ @", "node"},
    {"env -i HF_TOKEN=@ A=@ python train.py @", "env python train.py"},
    {"env --split-string=@ @", "env"},
    {"env -S @ @", "env"},
    {"./env2 @", "env2"},
    {"HF_TOKEN=@ python train.py @", "(hidden)"},
    {"torchrun --nproc_per_node 8 --rdzv-endpoint @ --standalone train.py @", "torchrun train.py"},
    {"torchrun --role @ train.py", "torchrun"},
    {"accelerate launch --config_file @ --num_processes 2 -m pkg @", "accelerate launch -m pkg"},
    {"srun -N 2 --comment=@ mpirun -x @ ./app @", "srun mpirun app"},
    {"timeout -s @ 10m nice -n 5 7z @", "timeout nice 7z"},
    {"timeout 10 7z @", "timeout 7z"},
    {"uv run --with @ python train.py @", "uv run python train.py"},
    {"uv run https://me:@@host/train.py @", "uv run"},
    {"uv publish @", "uv"},
    {"docker run -e @ image @", "docker"},
};

std::vector<std::string> with_secret(std::string_view line, const std::string& secret) {
  std::vector<std::string> words = typed_line(line);
  for (std::string& word : words) {
    if (const std::size_t at = word.find('@'); at != std::string::npos) word.replace(at, 1, secret);
  }
  return words;
}

TEST(CommandNames, KeepsTheProgramAndItsScript) {
  for (const auto& [line, names] : lines_and_names) EXPECT_EQ(names_in(with_secret(line, "secret")), names) << line;
}

TEST(CommandNames, TellsAFolderWithSpacesFromALineInQuotes) {
  EXPECT_EQ(names_in({"C:\\Program Files (x86)\\App\\app.exe"}), "app.exe");
  EXPECT_EQ(names_in({"/my envs/bin/python", "a.py"}), "python a.py");
  EXPECT_EQ(names_in({"python train.py --key abc/def"}), "(hidden)");
}

TEST(CommandNames, SaysWhetherAnythingWasLeftOut) {
  EXPECT_FALSE(with_names_only({{"python", "train.py"}}).shortened);
  EXPECT_TRUE(with_names_only(with_names_only({{"python", "train.py", "1"}})).shortened);
  EXPECT_TRUE(with_names_only({}).words.empty());
}

RC_GTEST_PROP(CommandNames, ASecretInAnyOtherPlaceNeverShows, ()) {
  const std::string key = "k" + std::to_string(*rc::gen::resize(100, rc::gen::inRange(1 << 20, 1 << 30)));
  // It may look like a script, a module, a path, a URL or a whole command.
  const std::string secret =
      *rc::gen::element<std::string>("", "a/", "a.", "A=", "https://me:", "python ", "-", "--", "8") + key +
      *rc::gen::element<std::string>("", ".py", ".sh", ".exe", "/b.py", "@host/c.py", " d.py", "==");
  std::vector<std::string> words;
  for (int count = *rc::gen::element(0, 1, 2); count > 0; --count) {
    const char* wrapper = *rc::gen::element<const char*>("env A=@", "sudo -u @", "srun -p @ --x=@", "conda run -n @");
    std::ranges::copy(with_secret(wrapper, secret), std::back_inserter(words));
  }
  const auto place = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, std::size(lines_and_names)));
  std::ranges::copy(with_secret(lines_and_names[place].first, secret), std::back_inserter(words));
  RC_ASSERT(names_in(words).find(key) == std::string::npos);
}

}  // namespace
}  // namespace truepeak::core
