#pragma once

#include "cli/commands/workflow.hpp"
#include "core/protocols/ltp/settings.hpp"
#include "core/schemes/paillier_face/scheme.hpp"
#include "core/store/logins.hpp"

// From the options of `setup ltp` to its parameters, and what those come to.
namespace fetool::ltp {

const OptionSpecs& setup_options();
Json choose_params(const Options& options);
Description describe(const Setup& setup);

void bench(const Options& options, Bench& bench);

}  // namespace fetool::ltp
