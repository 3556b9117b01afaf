#pragma once

#include "core/workflows/common/workflow.hpp"

namespace fetool::iris {

// Each party alone, reading and writing messages.
namespace apart {
void client_enroll(Call& call);
void server_enroll(Call& call);
void server_challenge(Call& call);
void keyserver_keygen(Call& call);
void client_encrypt(Call& call);
void server_match(Call& call);
}  // namespace apart

// The same steps in turn, with the whole folder and no messages.
namespace together {
void enroll(Call& call);
void match(Call& call);
}  // namespace together

// For the server alone, or with the whole folder its tokens too.
void remove_from_gallery(Call& call);
void check_gallery(Call& call);

void bench(std::string_view scheme, const Options& options, Bench& bench);

}  // namespace fetool::iris
