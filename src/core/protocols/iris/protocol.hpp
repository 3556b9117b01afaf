#pragma once

#include "core/protocol/protocol.hpp"

namespace fetool::iris {

// 1:1 login with one master key for each enrolment, kept as a seed in the user's token.
const Protocol& protocol();

// The paper's three parties: a key server makes fresh master keys for every attempt.
const Protocol& keyserver_protocol();

}  // namespace fetool::iris
