#include "cli/functions/sum/running_total.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include "core/base/output_file.hpp"

namespace fetool::sum {

RunningTotal::RunningTotal(const Parameters& parameters)
    : parameters_(parameters), folder_(spool_folder()) {
  constexpr std::size_t most_in_memory = std::size_t{16} << 20;
  const std::size_t size = parameters.blocks() * parameters.size_of(0);
  if (size <= most_in_memory) {
    held_.assign(size, 0);
    return;
  }
  held_.resize(parameters.size_of(0));
  std::string name = folder_ + "/.fetool-total-XXXXXX";
  file_ = Descriptor(mkstemp(name.data()));
  if (!file_.is_open() || unlink(name.c_str()) != 0 ||
      ftruncate(file_.number(), static_cast<off_t>(size)) != 0) {
    throw system_failure("a file in " + folder_, "create")
        .with_hint("set TMPDIR to a folder that can hold one ciphertext");
  }
}

void RunningTotal::seek(std::size_t index) const {
  lseek(file_.number(), static_cast<off_t>(index * parameters_.size_of(0)), SEEK_SET);
}

Block RunningTotal::block(std::size_t index) {
  const std::size_t size = parameters_.size_of(index);
  if (!file_.is_open()) {
    return Block(held_).subspan(index * parameters_.size_of(0), size);
  }
  const Block total = Block(held_).first(size);
  seek(index);
  if (file_.read_some(total, folder_) != size) {
    throw Error(Failure::system, folder_ + ": cannot read the total back");
  }
  return total;
}

void RunningTotal::add(std::size_t index, ByteView block) {
  const Block total = this->block(index);
  add_block(parameters_, total, block);
  if (file_.is_open()) {
    seek(index);
    file_.write_all(total, folder_);
  }
}

}  // namespace fetool::sum
