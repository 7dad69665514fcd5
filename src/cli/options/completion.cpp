// The command `completion`, and its scripts for bash, zsh and fish.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/options/subcommand.hpp"
#include "core/base/text.hpp"
#include "core/catalog/catalog.hpp"
#include "core/catalog/language/engines.hpp"
#include "core/catalog/language/models.hpp"
#include "core/catalog/language/quantization.hpp"

namespace truepeak::cli {
namespace {

// Each script takes the word after `truepeak` for the command, and this name where that is a flag or not yet whole.
constexpr const char* no_command = "none";

// A flag, or what a command takes without one.
struct Argument {
  Words flags;              // with their dashes
  std::string placeholder;  // of the value, if there is one
  std::string description;
  std::string offered;  // values that need no quotes in any shell, with spaces between them
  bool repeatable = false;
  bool comma_separated = false;

  [[nodiscard]] bool takes_file() const { return placeholder == "FILE" || placeholder == "TRACE"; }
};

struct CommandReference {
  std::string name;
  std::string summary;
  std::vector<Argument> arguments;
};

// The catalog's names in a spelling that needs no quotes, such as rtx-4090.
Words board_words() {
  Words words;
  for (const core::Board& board : core::boards())
    std::ranges::replace(words.emplace_back(core::lower_case(board.name)), ' ', '-');
  return words;
}

Words model_words() {
  Words words;
  for (const core::LanguageModel& model : core::language_models()) words.push_back(core::lower_case(model.name));
  return words;
}

Words engine_words() {
  Words words;
  for (const core::Engine& engine : core::engines()) words.push_back(engine.id);
  return words;
}

// Reading the catalogs takes longer than all the rest of starting up, so only a completion script asks for them.
std::string offered_by(const CLI::Option& option) {
  constexpr std::pair<std::string_view, Words (*)()> catalogs[] = {{"NAME", board_words},
                                                                   {"--gpu", board_words},
                                                                   {"--on", board_words},
                                                                   {"--model", model_words},
                                                                   {"--quant", core::quantization_ids},
                                                                   {"--engine", engine_words}};
  for (const auto& [name, words] : catalogs) {
    if (option.get_name() == name) return fmt::format("{}", fmt::join(words(), " "));
  }
  return option.get_option_text();  // where offer() keeps them
}

Argument argument_of(const CLI::Option& option) {
  Argument argument{.description = option.get_description(),
                    .offered = offered_by(option),
                    .repeatable = option.get_items_expected_max() > 1,
                    .comma_separated = option.get_delimiter() == ','};
  for (const std::string& name : option.get_snames()) argument.flags.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) argument.flags.push_back("--" + name);
  if (option.get_items_expected_max() > 0)
    argument.placeholder = option.get_positional() ? option.get_name() : option.get_type_name();
  return argument;
}

CommandReference reference_to(const CLI::App& command) {
  CommandReference reference{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) reference.arguments.push_back(argument_of(*option));
  return reference;
}

std::vector<CommandReference> commands_of(const CLI::App& program) {
  std::vector<CommandReference> commands;
  for (const CLI::App* command : program.get_subcommands({})) commands.push_back(reference_to(*command));
  // Before any command come the program's flags, and those of the first command, which need not be named.
  CommandReference start{no_command, "", reference_to(program).arguments};
  for (const Argument& argument : commands.front().arguments) {
    if (!argument.flags.empty() && std::ranges::count(start.arguments, argument.flags, &Argument::flags) == 0)
      start.arguments.push_back(argument);
  }
  commands.push_back(start);
  return commands;
}

std::string with_backslash_before(std::string_view special, std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

constexpr std::string_view bash_frame = R"bash(# Completion of truepeak for bash.
_truepeak() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flag=${{COMP_WORDS[COMP_CWORD - 1]}} command=${{COMP_WORDS[1]}} words='' listed='' i
  COMPREPLY=()
  [[ $COMP_CWORD -gt 1 && $command != -* ]] || command={none}
  for ((i = 2; i < COMP_CWORD; i++)); do
    [[ $command == watch && ${{COMP_WORDS[i]}} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then
      _command_offset $((i + 1))
    elif ((i + 1 == COMP_CWORD)); then
      mapfile -t COMPREPLY < <(compgen -c -- "$word")
    else
      compopt -o default
    fi
    return
  done
  # Bash makes three words of --flag=value.
  if [[ $word == = ]]; then word=''; elif [[ $flag == = ]]; then flag=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  case "$command $flag" in
{values}    *)
      case "$command $word" in
{words}      esac
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$words" -- "${{word#"$listed"}}")
}}
complete -F _truepeak truepeak
)bash";

std::string bash_action(const Argument& argument) {
  if (argument.takes_file()) return "compopt -o default";
  return fmt::format("words='{}'{}", argument.offered,
                     argument.comma_separated ? R"( listed=${word%"${word##*,}"})" : "");
}

std::string bash_script(const std::vector<CommandReference>& commands) {
  std::string values;
  std::string words;
  std::vector<std::string> names;
  for (const CommandReference& command : commands) {
    std::vector<std::string> flags;
    std::string otherwise;
    for (const Argument& argument : command.arguments) {
      if (argument.flags.empty()) otherwise = bash_action(argument);
      for (const std::string& flag : argument.flags) {
        flags.push_back(flag);
        if (!argument.placeholder.empty())
          values += fmt::format("    '{} {}') {} ;;\n", command.name, flag, bash_action(argument));
      }
    }
    words += fmt::format("        '{} -'*) words='{}' ;;\n", command.name, fmt::join(flags, " "));
    if (!otherwise.empty()) words += fmt::format("        '{} '*) {} ;;\n", command.name, otherwise);
    if (command.name != no_command) names.push_back(command.name);
  }
  words += fmt::format("        '{} '*) words='{}' ;;\n", no_command, fmt::join(names, " "));
  return fmt::format(bash_frame, fmt::arg("none", no_command), fmt::arg("values", values), fmt::arg("words", words));
}

constexpr std::string_view zsh_frame = R"zsh(#compdef truepeak
_truepeak() {{
  local command={none} dashes=${{words[(i)--]}}
  local -a summaries=(
{summaries}  )
  if [[ $words[2] == watch ]] && ((dashes < CURRENT)); then
    shift $dashes words
    ((CURRENT -= dashes))
    _normal
    return
  elif [[ $words[2] != -* ]] && ((CURRENT == 2)); then
    _describe command summaries
    return
  elif [[ $words[2] != -* ]]; then
    command=$words[2]
    shift words
    ((CURRENT--))
  fi
  case $command in
{cases}  esac
}}
# From a folder of $fpath this file is the function's first call.
if [[ $funcstack[1] == _truepeak ]]; then _truepeak "$@"; else compdef _truepeak truepeak; fi
)zsh";

std::string zsh_string(std::string_view text) { return '"' + with_backslash_before("\\\"$`", text) + '"'; }

std::string zsh_value(const Argument& argument) {
  if (argument.placeholder.empty()) return "";
  std::string action = argument.takes_file() ? "_files" : " ";
  if (!argument.offered.empty())
    action = argument.comma_separated ? "_sequence compadd - " + argument.offered : "(" + argument.offered + ")";
  return fmt::format(":{}:{}", argument.placeholder, action);
}

std::string zsh_case(const CommandReference& command) {
  std::string text = fmt::format("    {}) _arguments", command.name);
  for (const Argument& argument : command.arguments) {
    const auto add = [&](const std::string& flag) {
      text += " \\\n      " + zsh_string((argument.repeatable ? "*" : "") + flag + zsh_value(argument));
    };
    if (argument.flags.empty()) add("");
    for (const std::string& flag : argument.flags)
      add(fmt::format("{}{}[{}]", flag, argument.placeholder.empty() ? "" : "=",
                      with_backslash_before("[]:", argument.description)));
  }
  return text + " ;;\n";
}

std::string zsh_script(const std::vector<CommandReference>& commands) {
  std::string summaries;
  std::string cases;
  for (const CommandReference& command : commands) {
    if (command.name != no_command) summaries += "    " + zsh_string(command.name + ":" + command.summary) + "\n";
    cases += zsh_case(command);
  }
  return fmt::format(zsh_frame, fmt::arg("none", no_command), fmt::arg("summaries", summaries),
                     fmt::arg("cases", cases));
}

constexpr std::string_view fish_frame = R"fish(# Completion of truepeak for fish.
function __truepeak_in
    set -l words (commandline -opc)
    set -l command {none}
    set -q words[2]; and not string match -q -- '-*' $words[2]; and set command $words[2]
    test "$command" = watch; and contains -- -- $words; and set command watched
    test "$command" = $argv[1]
end
function __truepeak_list
    set -l listed (commandline -ct | string replace -r -- '^--[^=]*=' '' | string match -r -- '.*,')
    printf '%s\n' "$listed"$argv
end
function __truepeak_watched
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- -- $words)]
    complete -C (string join -- ' ' (string escape -- $words) (commandline -ct))
end
complete -c truepeak -f
complete -c truepeak -n '__truepeak_in watched' -a '(__truepeak_watched)'
)fish";

std::string fish_string(std::string_view text) { return "'" + with_backslash_before("\\'", text) + "'"; }

std::string fish_options(const Argument& argument) {
  std::string text;
  for (const std::string& flag : argument.flags)
    text += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
  if (!argument.flags.empty() && !argument.placeholder.empty()) text += argument.takes_file() ? " -r" : " -x";
  if (argument.takes_file()) text += " -F";
  if (!argument.offered.empty())
    text += " -a " +
            fish_string(argument.comma_separated ? "(__truepeak_list " + argument.offered + ")" : argument.offered);
  return argument.flags.empty() ? text : text + " -d " + fish_string(argument.description);
}

std::string fish_script(const std::vector<CommandReference>& commands) {
  std::string script = fmt::format(fish_frame, fmt::arg("none", no_command));
  const auto add = [&](const std::string& command, const std::string& options) {
    if (!options.empty()) script += fmt::format("complete -c truepeak -n '__truepeak_in {}'{}\n", command, options);
  };
  for (const CommandReference& command : commands) {
    if (command.name != no_command) add(no_command, " -a " + command.name + " -d " + fish_string(command.summary));
    for (const Argument& argument : command.arguments) add(command.name, fish_options(argument));
  }
  return script;
}

}  // namespace

void add_completion(CLI::App& program, Options& options) {
  const Subcommand command(program, options, "completion", "Print the script that sets up tab completion in a shell");
  auto& print = command.values<PrintCommand>();
  const auto write_script = [&program, &print](const std::string& shell) {
    const std::map<std::string, decltype(&bash_script)> writers{
        {"bash", bash_script}, {"zsh", zsh_script}, {"fish", fish_script}};
    print.text = writers.at(shell)(commands_of(program));
  };
  one_of(command.text("SHELL", "", "bash, zsh or fish", write_script), {"bash", "zsh", "fish"})->required();
  command.footer(
      "Examples:\n"
      "  source <(truepeak completion bash)    in ~/.bashrc\n"
      "  source <(truepeak completion zsh)     in ~/.zshrc, after compinit\n"
      "  truepeak completion fish | source     in ~/.config/fish/config.fish");
}

}  // namespace truepeak::cli
