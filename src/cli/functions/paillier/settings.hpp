#pragma once

#include "cli/functions/integer_task.hpp"
#include "core/schemes/paillier_ipfe/scheme.hpp"

namespace fetool::paillier {

struct Settings {
  IntegerTask task;
  bool has_clients;  // Or else there is one public key, and there are no labels.
  paillier_ipfe::Parameters parameters;

  functions::Shape shape() const { return {parameters.length, parameters.clients}; }
};

Settings settings_from_json(const Json& params);

Json choose_params(const Options& options);
Description describe(const Setup& setup);

void bench(const Options& options, Bench& bench);

}  // namespace fetool::paillier
