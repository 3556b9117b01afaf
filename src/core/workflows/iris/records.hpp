#pragma once

#include "core/workflows/iris/protocol.hpp"

// The protocol's values as bytes; see docs/formats.md.
namespace fetool::iris {

void write_bits(ByteWriter& out, ByteView bits);
SecretBytes read_bits(ByteReader& in, std::size_t count);

SecretBytes record_to_bytes(const Settings& settings, const Record& record);
Record record_from_bytes(const Settings& settings, ByteView bytes, const std::string& name);

SecretBytes challenge_to_bytes(const Challenge& challenge);
Challenge read_challenge(const Settings& settings, ByteReader in);

SecretBytes probe_to_bytes(const Protocol& protocol, const Probe& probe);
Probe read_probe(const Protocol& protocol, ByteReader in);

// For `describe`: each file's size, to within the length of an id and a device's name.
Json predict_sizes(const Setup& setup, const Settings& settings);

}  // namespace fetool::iris
