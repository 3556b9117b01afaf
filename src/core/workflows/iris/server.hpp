#pragma once

#include "core/workflows/common/results.hpp"
#include "core/workflows/iris/protocol.hpp"
#include "core/workflows/parties/party.hpp"

// The server's steps, with its store. Each is one transaction.
namespace fetool::iris {

struct Login {
  Challenge challenge;
  SecretBytes padded_code;  // For the key server alone.
};

Login start_login(const Protocol& protocol, Party& server, const std::string& id);

// Runs once the probe's challenge has named the person. It may throw to refuse the probe, which
// then costs no attempt, and with a key server it supplies the record's function secret.
using Admit = std::function<void(const std::string& id, Record& record)>;

// The first half of finish_login, inside the caller's transaction: the person's id and record.
std::pair<std::string, Record> redeem(const Protocol& protocol, Party& server, const Probe& probe,
                                      const Admit& admit);

Verdict finish_login(const Protocol& protocol, Party& server, const Probe& probe,
                     const Admit& admit);

}  // namespace fetool::iris
