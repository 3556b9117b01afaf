#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

// Number theory on public values; none of it is constant time.
namespace fetool::ring {

std::uint32_t power_mod(std::uint64_t base, std::uint64_t exponent, std::uint32_t modulus);
std::uint32_t inverse_mod(std::uint64_t value, std::uint32_t prime);
bool is_prime(std::uint32_t candidate);

// The fewest distinct primes, each 1 modulo 2 * degree and below 2^30, whose product is just
// above 2^bits.
std::vector<std::uint32_t> primes_for_modulus(double bits, std::size_t degree);

double modulus_bits(const std::vector<std::uint32_t>& primes);

// Bad input, with the reason, unless a Ring can be made of this degree and these primes.
void check_ring(std::size_t degree, const std::vector<std::uint32_t>& primes);

}  // namespace fetool::ring
