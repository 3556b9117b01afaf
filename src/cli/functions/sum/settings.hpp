#pragma once

#include "cli/commands/call.hpp"
#include "cli/input/vector_reader.hpp"
#include "core/schemes/sum/sum.hpp"

namespace fetool::sum {

struct Settings {
  Parameters parameters;
  std::size_t min_clients;
  input::IntegerRange x;
};

const OptionSpecs& setup_options();
Settings settings_from_json(const Json& params);

Json choose_params(const Options& options);
Description describe(const Setup& setup);

void decrypt_round(Call& call);
void bench(const Options& options, Bench& bench);

}  // namespace fetool::sum
