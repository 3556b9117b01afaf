#include "core/store/bulk_files.hpp"

#include <cerrno>
#include <set>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/output_file.hpp"
#include "core/random/system.hpp"

namespace fetool::store {
namespace {

// An empty folder inside the other, whose lock is held while one waits for the other's. flock lets
// a new reader pass a writer that waits, so readers that overlap would keep it out for ever.
constexpr std::string_view queue_name = ".queue";

Descriptor lock_folder(const std::filesystem::path& folder, int mode) {
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY));
  while (!lock.is_open() || flock(lock.number(), mode) != 0) {
    if (!lock.is_open() || errno != EINTR) {
      throw system_failure(folder.string(), "lock");
    }
  }
  return lock;
}

}  // namespace

std::string bulk_name(std::int64_t number) {
  return fmt::format("{:016x}{}", static_cast<std::uint64_t>(number), bulk_extension);
}

FileReader open_bulk_file(const std::filesystem::path& folder, std::string_view kind,
                          const Setup& setup, std::int64_t number) {
  FileReader file(Source::open(folder / bulk_name(number)));
  file.expect(kind, setup);
  if (file.header().details.value("name", Json()) != bulk_name(number)) {
    file.damaged("it was written under another name");
  }
  return file;
}

Descriptor lock_in_turn(const std::filesystem::path& folder, Access access) {
  // A folder that cannot be written to has no writer to wait for.
  const std::filesystem::path queue = folder / queue_name;
  mkdir(queue.c_str(), 0700);
  const Descriptor turn =
      ::access(queue.c_str(), R_OK) == 0 ? lock_folder(queue, LOCK_EX) : Descriptor();
  return lock_folder(folder, access == Access::read ? LOCK_SH : LOCK_EX);
}

BulkFiles::BulkFiles(const Database& database, Setup setup, const Folder& folder, Access access)
    : database_(database),
      setup_(std::move(setup)),
      description_(folder),
      folder_(folder_of(database.path()) / folder.name) {
  make_private_folder(folder_);
  lock_ = lock_in_turn(folder_, access);
  if (access == Access::change) {
    transaction_.emplace(database_);
  }
}

BulkFiles::~BulkFiles() {
  for (const std::filesystem::path& path : written_) {
    unlink(path.c_str());
  }
}

std::int64_t BulkFiles::write(const std::function<void(FileWriter&)>& write_chunks) {
  // Random, so that no file from a backup or an interrupted change can pass for this one.
  std::int64_t number = 0;
  random::system_bytes({reinterpret_cast<std::uint8_t*>(&number), sizeof number});
  const std::filesystem::path path = folder_ / bulk_name(number);
  OutputFile file(path, {.secret = true, .durable = false});
  FileWriter out(file, {std::string(description_.kind), setup_, {{"name", bulk_name(number)}}});
  write_chunks(out);
  out.finish();
  file.commit();
  written_.push_back(path);
  return number;
}

void BulkFiles::commit() {
  // Flushing late lets the disk work while later files are still being made.
  for (const std::filesystem::path& path : written_) {
    const Descriptor file(::open(path.c_str(), O_RDONLY));
    if (!file.is_open()) {
      throw system_failure(path.string(), "open");
    }
    file.sync(path.string());
  }
  if (!written_.empty()) {
    lock_.sync(folder_.string());
  }
  written_.clear();  // A commit that fails may yet have reached the disk.
  transaction_.value().commit();
  delete_unused();
}

void BulkFiles::delete_unused() const {
  std::set<std::string> in_use;
  for (Query rows = database_.query(description_.in_use); rows.next();) {
    in_use.insert(bulk_name(rows.integer(0)));
  }
  bool deleted = false;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().extension() == bulk_extension && !in_use.contains(entry.path().filename())) {
      if (unlink(entry.path().c_str()) != 0) {
        throw system_failure(entry.path().string(), "delete");
      }
      deleted = true;
    }
  }
  if (deleted) {
    lock_.sync(folder_.string());
  }
}

}  // namespace fetool::store
