#include "cli/verb.hpp"
#include "core/workflows/dispatch.hpp"

namespace fetool::cli {
namespace {

Verb step_verb(std::string_view name, std::string_view summary, std::string_view usage,
               std::string_view example) {
  const auto run = [](const Request& request, Console& console) {
    return run_step(request, console) ? success : no_match;
  };
  return {name, summary, usage, example, nullptr, run, true, true};
}

}  // namespace

std::vector<Verb> step_verbs() {
  return {
      step_verb("encrypt", "encrypt vectors, or a live template", "-k KEYS [FILE...] [-o FILE]",
                "fetool setup rlwe --length 3 --bound-x 100 --bound-y 10 -o keys\n"
                "echo 1,-2,3 | fetool encrypt -k keys/public.key -o x.ct"),
      step_verb("keygen", "make function keys, one for each row of weights",
                "-k KEYS [FILE...] [-o FILE]",
                "fetool setup rlwe --length 4 --bound-x 100 --bound-y 10 -o keys\n"
                "echo 4,5,6,7 | fetool keygen -k keys/master.key -o y.key"),
      step_verb("decrypt", "print a row for each vector and a column for each function key",
                "-k KEY [FILE...] [-o FILE]",
                "fetool setup rlwe --length 4 --bound-x 100 --bound-y 10 -o keys\n"
                "echo 4,5,6,7 | fetool keygen -k keys -o y.key\n"
                "echo 1,-2,3,0 | fetool encrypt -k keys | fetool decrypt -k y.key"),
  };
}

}  // namespace fetool::cli
