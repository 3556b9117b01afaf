#pragma once

namespace fetool::cli {

// Makes the process safe to hold secrets and to interrupt. Call it first.
void prepare_process();

}  // namespace fetool::cli
