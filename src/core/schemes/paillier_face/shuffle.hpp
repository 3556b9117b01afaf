#pragma once

#include "core/biometrics/ltp/features.hpp"

// A probe's true positions are a picture of the face, so the server sees them only through a
// permutation that is secret and differs for each reference. No branch or address depends on the
// permutation, a position or a value.
namespace fetool::paillier_face {

using ShuffleKey = SecretArray<16>;

// Moves each value to the image of its position.
ltp::Reference shuffle_reference(const ltp::Reference& reference, const ShuffleKey& key);

// The images of the positions, in ascending order.
ltp::Probe shuffle_probe(const ltp::Probe& probe, const ShuffleKey& key);

}  // namespace fetool::paillier_face
