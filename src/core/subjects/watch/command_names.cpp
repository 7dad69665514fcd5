#include "core/subjects/watch/command_names.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/base/text.hpp"

namespace truepeak::core {
namespace {

// A program that runs something else. The lists are words with spaces between them.
struct Launcher {
  std::string_view names;
  std::string_view subcommand;
  std::string_view script_endings;  // none if it runs any program
  std::string_view flags;           // options that take no value
  std::string_view valued;          // options that take the next word
  std::string_view module_flags;    // options after which a Python module takes the script's place
  // No option stands in for the script, as `python -c` does. So any `--name=value` or `--name 8` can be passed over.
  bool always_names_a_script = false;
  bool takes_variables = false;  // NAME=VALUE
  bool takes_a_number = false;   // a time or a mask, before the program
};

constexpr auto launchers = std::to_array<Launcher>({
    {.names = "python pythonw py pypy ipython",
     .script_endings = ".py .pyc .pyw .pyz",
     .flags = "-u -O -OO -B -E -I -P -s -S -q -v -b -bb -3",
     .valued = "-W -X",
     .module_flags = "-m -um"},
    {.names = "bash sh dash zsh ksh", .script_endings = ".sh .bash .zsh", .flags = "-e -u -x -l -eu -ex -eux"},
    {.names = "julia node perl ruby lua rscript", .script_endings = ".jl .js .mjs .pl .rb .lua .r"},
    {.names = "torchrun torch.distributed.run torch.distributed.launch deepspeed",
     .script_endings = ".py",
     .flags = "--standalone --use_env --use-env",
     .valued = "--nproc_per_node --nproc-per-node --nnodes --master_addr --master-addr --rdzv_backend --rdzv-backend "
               "--rdzv_endpoint --rdzv-endpoint --rdzv_id --rdzv-id --log_dir --log-dir --hostfile --include",
     .module_flags = "-m --module",
     .always_names_a_script = true},
    {.names = "accelerate",
     .subcommand = "launch",
     .script_endings = ".py",
     .flags = "--multi_gpu --multi-gpu --use_deepspeed --use_fsdp",
     .valued = "--config_file --config-file --mixed_precision --mixed-precision --gpu_ids --main_process_ip",
     .module_flags = "-m --module",
     .always_names_a_script = true},
    {.names = "srun",
     .flags = "--exclusive --pty -l --label -u --unbuffered",
     .valued = "-p --partition -A --account -t --time -w --nodelist -J --job-name --gres --mem",
     .always_names_a_script = true},
    {.names = "mpirun mpiexec",
     .flags = "--allow-run-as-root --oversubscribe",
     .valued = "-x -H --host --hostfile --bind-to --map-by",
     .always_names_a_script = true},
    {.names = "env sudo", .flags = "-i -E", .valued = "-u", .takes_variables = true},
    {.names = "nice nohup time", .flags = "-p -v", .valued = "-n"},
    {.names = "timeout taskset", .flags = "-c --foreground", .valued = "-k -s", .takes_a_number = true},
    {.names = "uv poetry pipenv pixi conda mamba micromamba",
     .subcommand = "run",
     .flags = "--no-capture-output --no-sync --frozen",
     .valued = "-n --name -p --prefix --with --extra",
     .module_flags = "-m --module"},
});

bool is_listed(std::string_view word, std::string_view list) { return std::ranges::count(split(list, ' '), word) > 0; }

bool starts_with_a_digit(std::string_view word) { return !word.empty() && word.front() >= '0' && word.front() <= '9'; }

// Bytes beyond ASCII are letters of other alphabets.
bool has_only_letters_and(std::string_view signs, std::string_view word) {
  return std::ranges::all_of(lower_case(word), [&](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
           static_cast<signed char>(letter) < 0 || signs.find(letter) != std::string_view::npos;
  });
}

// Python3.12.exe is python.
const Launcher* launcher_named(std::string_view name) {
  std::string plain = lower_case(name);
  if (plain.ends_with(".exe")) plain.erase(plain.rfind('.'));
  const std::string without_version = plain.substr(0, plain.find_last_not_of("0123456789.") + 1);
  const auto* found = std::ranges::find_if(launchers, [&](const Launcher& each) {
    return is_listed(each.script_endings.empty() ? plain : without_version, each.names);
  });
  return found == launchers.end() ? nullptr : found;
}

// How many words at the start are the launcher's own. Nothing if the first is not, or may not be.
std::optional<std::size_t> own_words(const Launcher& launcher, std::span<const std::string> words) {
  const std::string& word = words.front();
  const bool has_value = word.find('=') != std::string::npos;
  if (is_listed(word, launcher.flags)) return 1;
  if (is_listed(word, launcher.valued)) return 2;
  if (launcher.takes_variables && has_value && !word.starts_with('-')) return 1;
  if (!launcher.always_names_a_script || !word.starts_with('-')) return std::nullopt;
  if (word.starts_with("--") && has_value) return 1;
  if (words.size() > 1 && parse_number<unsigned>(words[1])) return 2;
  return std::nullopt;
}

bool is_script_of(const Launcher& launcher, const std::string& name) {
  return std::ranges::any_of(split(launcher.script_endings, ' '),
                             [&](std::string_view ending) { return lower_case(name).ends_with(ending); });
}

// Moves past the launcher's options and what it runs, and adds the name of that. Returns it if it is a launcher too.
const Launcher* follow(const Launcher& launcher, std::span<const std::string>& words, std::vector<std::string>& names) {
  const auto take = [&](std::size_t count) { words = words.subspan(std::min(count, words.size())); };
  if (!launcher.subcommand.empty()) {
    if (words.empty() || words.front() != launcher.subcommand) return nullptr;
    names.push_back(words.front());
    take(1);
  }
  std::optional<std::string> module_flag;
  while (!words.empty()) {
    if (is_listed(words.front(), launcher.module_flags)) {
      module_flag = words.front();
      take(1);
      break;
    }
    const auto count = own_words(launcher, words);
    if (!count) break;
    take(*count);
  }
  if (launcher.takes_a_number && !words.empty() && starts_with_a_digit(words.front())) take(1);
  const auto name = words.empty() ? std::nullopt : program_name(words.front());
  if (!name) return nullptr;
  if (module_flag) {
    if (!has_only_letters_and("._", words.front())) return nullptr;
    names.push_back(*module_flag);
  } else if (!launcher.script_endings.empty() && !is_script_of(launcher, *name)) {
    return nullptr;
  }
  names.push_back(*name);
  take(1);
  return launcher_named(*name);
}

}  // namespace

std::optional<std::string> program_name(std::string_view word) {
  const std::string name(word.substr(word.find_last_of("/\\") + 1));
  if (name.empty() || word.starts_with('-') || !has_only_letters_and("._+-", name)) return std::nullopt;
  // A folder may have spaces, as Program Files does. But so has a command line, whose last slash may be in a key.
  const bool is_surely_a_program = lower_case(name).ends_with(".exe") || launcher_named(name) != nullptr;
  const std::string_view path = word.size() > 1 && word[1] == ':' ? word.substr(2) : word;
  return has_only_letters_and(is_surely_a_program ? "._+-/\\~ ()" : "._+-/\\~", path) ? std::optional(name)
                                                                                      : std::nullopt;
}

WatchedCommand with_names_only(WatchedCommand command) {
  if (command.words.empty() || command.shortened) return command;
  std::vector<std::string> names{program_name(command.words.front()).value_or("(hidden)")};
  auto rest = std::span<const std::string>(command.words).subspan(1);
  const Launcher* launcher = launcher_named(names.front());
  while (launcher != nullptr) launcher = follow(*launcher, rest, names);
  command.shortened = names != command.words;
  command.words = std::move(names);
  return command;
}

}  // namespace truepeak::core
