#include <algorithm>
#include <filesystem>

#include "cli/arguments.hpp"
#include "cli/commands/hints.hpp"
#include "cli/help.hpp"
#include "cli/leftovers.hpp"
#include "cli/print.hpp"
#include "cli/process.hpp"
#include "cli/terminal.hpp"
#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/format/frame.hpp"
#include "core/format/sodium.hpp"
#include "core/kernels/isa.hpp"

namespace fetool::cli {
namespace {

void configure_machine(const Options& common) {
  if (const auto threads = common.integer("threads", 1, 1024)) {
    set_thread_count(static_cast<std::size_t>(*threads));
  }
  const auto name = common.choice("isa", isa_choices());
  for (const auto isa : {kernels::Isa::portable, kernels::Isa::avx2, kernels::Isa::avx512}) {
    if (name == kernels::isa_name(isa)) {
      kernels::select_isa(isa);
    }
  }
}

int run_command(std::vector<std::string> words, Terminal& terminal) {
  // Before the words are parsed, which can fail. No option takes this one as its value.
  if (std::ranges::count(words.begin(), std::ranges::find(words, "--"), "--json") > 0) {
    terminal.use_json();
  }
  const Arguments arguments = parse_arguments(std::move(words));
  configure_machine(arguments.common);
  if (arguments.common.has("quiet")) {
    terminal.be_quiet();
  }
  if (arguments.common.has("version")) {
    print(fmt::format("fetool {} (format {}, {})\n", FETOOL_VERSION, container::version,
                      kernels::isa_name(kernels::active_isa())));
    return success;
  }
  if (arguments.common.has("help")) {
    print(arguments.verb != nullptr ? help_for(*arguments.verb, arguments.request.operands)
                                    : overview(arguments.group));
    return success;
  }
  if (arguments.verb == nullptr) {
    const std::string typed = arguments.group.empty() ? "fetool" : "fetool " + arguments.group;
    throw usage_error("a command must follow `{}`", typed)
        .with_hint(fmt::format("`{} --help` lists them", typed));
  }
  start_sodium();
  std::ranges::for_each(arguments.request.key_paths, settle_around_keys);
  return arguments.verb->run(arguments.request, terminal);
}

}  // namespace
}  // namespace fetool::cli

int main(int argc, char** argv) {
  using fetool::Failure;
  fetool::cli::prepare_process();
  fetool::cli::Terminal terminal;
  try {
    return fetool::cli::run_command({argv + 1, argv + argc}, terminal);
  } catch (const fetool::Error& error) {
    return terminal.error(error.failure(), fetool::explain(error));
  } catch (const std::filesystem::filesystem_error& error) {
    return terminal.error(Failure::system, error.path1().string() + ": " + error.code().message());
  } catch (const std::bad_alloc&) {
    return terminal.error(Failure::system, "out of memory");
  } catch (const std::exception& error) {
    return terminal.error(Failure::system, std::string("internal error: ") + error.what());
  }
}
