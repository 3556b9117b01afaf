#pragma once

#include "core/workflows/ltp/parties.hpp"

// The bytes that travel between the parties. All but a challenge are sealed to their reader.
namespace fetool::ltp {

// One chunk names the person, and the reference follows in pieces. Devices could decrypt it, so it
// is sealed too. `chunk` moves past what was read.
void write_enrolment(MessageWriter& out, const PublicIdentity& server, const Enrolment& enrolment,
                     const paillier_face::Packing& packing);
Enrolment read_enrolment(const Message& message, std::size_t& chunk, const Member& server);

SecretBytes challenge_to_bytes(const Challenge& challenge);
Challenge read_challenge(ByteReader in);

SecretBytes query_to_bytes(const Query& query);
Query read_query(ByteReader in);

SecretBytes response_to_bytes(const Response& response);
Response read_response(ByteReader in, const Member& device);

Json predict_sizes(const Setup& setup, const paillier_face::Packing& packing);

}  // namespace fetool::ltp
