#include "cli/commands/inputs.hpp"

#include "core/base/error.hpp"

namespace fetool {

Source& Input::data() {
  if (!data_) {
    throw bad_input("{}: is {} made by fetool, not plain data", name(), describe_kind(kind()));
  }
  return *data_;
}

FileReader& Input::file(std::string_view kind, const Setup& setup) {
  if (!file_) {
    if (data_->at_end()) {
      throw bad_input("{}: is empty, not {}", name(), describe_kind(kind));
    }
    throw bad_input("{}: is not {}, nor any file that fetool wrote", name(), describe_kind(kind))
        .with_hint(
            "plain data goes through `fetool encrypt` or a device's `fetool enroll` first, "
            "unless the party has a route");
  }
  file_->expect(kind, setup);
  return *file_;
}

FileReader& Input::file_of_any_setup(std::string_view kind) {
  return file(kind, file_ ? file_->header().setup : Setup());
}

Inputs::Inputs(const std::vector<std::string>& paths) : unopened_(paths.begin(), paths.end()) {
  constexpr std::size_t opened_at_once = 256;
  while (waiting_.size() < opened_at_once && open_next()) {
  }
  reach(0);
}

bool Inputs::open_next() {
  if (unopened_.empty()) {
    return false;
  }
  Source source = Source::open(unopened_.front());
  unopened_.pop_front();
  Named& named = waiting_.emplace_back();
  if (is_container(source)) {
    named.first.emplace(named.rest.emplace(std::move(source), CopyTo::memory_or_disk).file());
  } else {
    named.first.emplace(std::move(source));
  }
  return true;
}

bool Inputs::reach(std::size_t index) {
  while (index >= reached_.size() && (!waiting_.empty() || open_next())) {
    Named& named = waiting_.front();
    if (named.first) {
      reached_.push_back(std::move(*named.first));
      named.first.reset();
    } else if (auto file = named.rest ? named.rest->next_file() : std::nullopt) {
      reached_.emplace_back(std::move(*file));
    } else {
      waiting_.pop_front();
    }
  }
  return index < reached_.size();
}

std::size_t Inputs::size() {
  reach(SIZE_MAX);
  return reached_.size();
}

Input& Inputs::operator[](std::size_t index) {
  reach(index);
  return reached_.at(index);
}

std::optional<Input> Inputs::take() {
  if (empty()) {
    return std::nullopt;
  }
  std::optional<Input> first = std::move(reached_.front());
  reached_.pop_front();
  return first;
}

}  // namespace fetool
