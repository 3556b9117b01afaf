#pragma once

#include "cli/input/options.hpp"
#include "core/base/bytes.hpp"

namespace fetool::sum {

// Some of a setup's clients, numbered from 0, as a bit string.
class ClientSet {
 public:
  explicit ClientSet(std::size_t clients) : bits_(divide_up(clients, 8), 0) {}

  // --clients and --clients-file.
  static const OptionSpecs& options();
  // Those that the options name, or else all.
  static ClientSet named(const Options& given, std::size_t clients);
  static ClientSet read(ByteReader in, std::size_t clients);

  bool has(std::size_t client) const { return (bits_[client / 8] >> client % 8 & 1) != 0; }
  void add(std::size_t client) { bits_[client / 8] |= 1 << client % 8; }
  std::size_t size() const;
  ByteView bytes() const { return bits_; }

 private:
  void add_list(std::string_view list, std::size_t clients);

  Bytes bits_;
};

}  // namespace fetool::sum
