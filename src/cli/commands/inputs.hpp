#pragma once

#include <deque>
#include <iterator>
#include <optional>

#include "cli/commands/workflow.hpp"
#include "core/format/file_stream.hpp"

namespace fetool {

// An input that has been opened far enough to tell a fetool file from a user's own.
class Input {
 public:
  explicit Input(Source data) : data_(std::move(data)) {}
  explicit Input(FileReader file) : file_(std::move(file)) {}

  const std::string& name() const { return file_ ? file_->name() : data_->name(); }
  // The kind in its header, or user_data.
  std::string_view kind() const { return file_ ? file_->header().kind : user_data; }

  // Each is bad input if the file is of another kind or setup.
  Source& data();
  FileReader& file(std::string_view kind, const Setup& setup);
  FileReader& file_of_any_setup(std::string_view kind);

 private:
  std::optional<Source> data_;
  std::optional<FileReader> file_;
};

// The inputs of a command, in which fetool files that were joined count as if each had been named.
// They are found only as they are asked for, so that a pipe is read in its own order. References
// to them stay valid.
class Inputs {
 public:
  // The first few hundred are opened at once, so that a wrong name shows before any work is done.
  explicit Inputs(const std::vector<std::string>& paths);
  explicit Inputs(Source data) { reached_.emplace_back(std::move(data)); }

  struct Iterator {
    Inputs* inputs;
    std::size_t index;

    Input& operator*() const { return (*inputs)[index]; }
    void operator++() { ++index; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !inputs->reach(index); }
  };
  Iterator begin() { return {this, 0}; }
  static std::default_sentinel_t end() { return {}; }

  bool empty() { return !reach(0); }
  std::size_t size();
  Input& operator[](std::size_t index);
  Input& front() { return (*this)[0]; }
  const Input& front() const { return reached_.at(0); }
  Input& back() { return (*this)[size() - 1]; }

  // Removes the first, if there is one. A loop over this needs flat memory.
  std::optional<Input> take();

 private:
  struct Named {
    std::optional<Input> first;
    std::optional<FileStream> rest;
  };
  bool open_next();
  bool reach(std::size_t index);

  std::deque<Input> reached_;
  std::deque<Named> waiting_;
  std::deque<std::string> unopened_;
};

}  // namespace fetool
