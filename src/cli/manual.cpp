#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "cli/arguments.hpp"
#include "cli/commands/dispatch.hpp"
#include "cli/commands/registry.hpp"
#include "cli/help.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool::cli {
namespace {

// Left alone, roff would set dashes and quotes in forms that a shell does not take.
std::string roff(std::string_view text) {
  constexpr std::string_view special = "\\-'`\"^~";
  constexpr std::array<std::string_view, special.size()> escapes{"\\e",   "\\-",   "\\(aq", "\\(ga",
                                                                 "\\(dq", "\\(ha", "\\(ti"};
  std::string out;
  for (const char letter : text) {
    if (const std::size_t found = special.find(letter); found != std::string_view::npos) {
      out += escapes.at(found);
    } else if (letter == '.' && (out.empty() || out.back() == '\n')) {
      out += "\\&.";
    } else {
      out += letter;
    }
  }
  return out;
}

std::string page_name(const Verb& verb) {
  std::string name = fmt::format("fetool-{}", verb.name);
  std::ranges::replace(name, ' ', '-');
  return name;
}

std::string page_head(const std::string& name, std::string_view summary, std::string_view verb,
                      std::string_view usage) {
  std::string title = name;
  std::ranges::transform(title, title.begin(), [](unsigned char c) { return std::toupper(c); });
  return fmt::format(
      ".TH {} 1 \"\" \"fetool {}\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n"
      ".SH SYNOPSIS\n.B fetool{}{}\n{}\n",
      roff(title), FETOOL_VERSION, roff(name), roff(summary), verb.empty() ? "" : " ", roff(verb),
      roff(usage));
}

std::string option_paragraphs(const OptionSpecs& specs) {
  std::string text;
  for (const OptionSpec& spec : specs) {
    const std::string value =
        spec.value_name.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(spec.value_name));
    text +=
        fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(option_names(spec)), value, roff(spec.help));
  }
  return text;
}

std::string example_paragraphs(std::string_view example) {
  const std::string_view note = note_on(example);
  return fmt::format(".SH EXAMPLE\n.nf\n{}\n.fi\n", roff(example)) +
         (note.empty() ? "" : fmt::format(".PP\n{}\n", roff(note)));
}

std::string scheme_paragraphs() {
  std::string text = ".SH SCHEMES\n";
  for (const Workflow& scheme : all_workflows()) {
    text +=
        fmt::format(".SS {}\n{}\n.PP\nFor example: {}\n{}", roff(scheme.name), roff(scheme.summary),
                    roff(scheme.example), option_paragraphs(scheme.setup_options));
  }
  return text;
}

std::string page_of(const Verb& verb) {
  const OptionSpecs specs = own_options(verb);
  return page_head(page_name(verb), verb.summary, verb.name, verb.usage) +
         example_paragraphs(verb.example) +
         (specs.empty() ? "" : ".SH OPTIONS\n" + option_paragraphs(specs)) +
         (takes_setup_options(verb) ? scheme_paragraphs() : "") +
         ".SH SEE ALSO\n.BR fetool (1)\nhas the common options and the exit statuses.\n";
}

std::string front_page() {
  std::string text = page_head("fetool", tagline, "", "COMMAND [OPTIONS] [FILE...]") +
                     ".SH DESCRIPTION\n"
                     "fetool makes keys, encrypts vectors so that a key holder learns only an\n"
                     "inner product, and matches biometrics that the server never sees.\n.PP\n"
                     "Only \\fBsetup\\fR names a scheme.\n"
                     "Every other command learns it from the keys that \\fB\\-k\\fR names.\n"
                     "An input that is left out is standard input.\n"
                     "Without \\fB\\-o\\fR, output goes to standard output.\n" +
                     example_paragraphs(first_example()) + ".SH COMMANDS\n";
  for (const Verb& verb : all_verbs()) {
    text += fmt::format(".TP\n.BR {} (1)\n{}\n", roff(page_name(verb)), roff(verb.summary));
  }
  text += ".SH SCHEMES\n";
  for (const Workflow& scheme : all_workflows()) {
    text += fmt::format(".TP\n.B {}\n{}\n", roff(scheme.name), roff(scheme.summary));
  }
  return text + fmt::format(
                    ".SH COMMON OPTIONS\n{}.SH EXIT STATUS\n{}\n.SH SEE ALSO\n"
                    "The full manual and the examples are installed in \\fIshare/doc/fetool\\fR.\n"
                    "There, \\fIdocs/security.md\\fR says who learns what.\n",
                    option_paragraphs(common_options()), roff(exit_statuses));
}

int run_manual(const Request& request, Console& /*console*/) {
  if (!request.output || !request.operands.empty()) {
    throw usage_error("manual takes only -o, with the folder to write")
        .with_hint("`fetool COMMAND --help` prints a command's help");
  }
  std::filesystem::create_directories(*request.output);
  const auto write_page = [&](const std::string& name, const std::string& text) {
    const std::string path = std::filesystem::path(*request.output) / (name + ".1");
    OutputPolicy policy = plain_output_policy(path, request.force);
    policy.durable = false;
    OutputFile page(path, policy);
    page.write(bytes_of(text));
    page.commit();
  };
  write_page("fetool", front_page());
  for (const Verb& verb : all_verbs()) {
    write_page(page_name(verb), page_of(verb));
  }
  return success;
}

}  // namespace

Verb manual_verb() {
  return {.name = "manual",
          .summary = "write the man pages",
          .usage = "-o FOLDER",
          .example = "fetool manual -o man/man1",
          .run = run_manual,
          .takes_output = true};
}

}  // namespace fetool::cli
