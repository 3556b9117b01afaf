#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/source.hpp"
#include "core/input/array.hpp"

namespace fetool::input {

// The arrays of a .npz file, which is a ZIP archive. The source must outlive it and its arrays.
class Archive {
 public:
  explicit Archive(Source& source);

  // Without ".npy".
  const std::vector<std::string>& names() const { return names_; }
  // A name that is not there is bad input.
  Array open(const std::string& name) const;
  // The array of ids: the one called `stated`, or else the best named or the only one of text.
  std::optional<std::string> find_ids(const std::optional<std::string>& stated) const;

  struct Member {
    std::uint64_t method;
    std::uint64_t checksum;
    std::uint64_t size;
    ByteView stored;
  };

 private:
  std::uint64_t read_entry(std::uint64_t offset);
  ByteView slice(std::uint64_t offset, std::uint64_t size) const;
  std::uint64_t field(std::uint64_t offset, std::size_t size) const;

  std::string name_;
  ByteView bytes_;
  std::vector<std::string> names_;
  std::vector<Member> members_;
};

}  // namespace fetool::input
