#include "core/store/share_gallery.hpp"

#include <algorithm>

#include "core/base/output_file.hpp"
#include "core/store/block_gallery.hpp"
#include "core/store/copies.hpp"
#include "core/store/id_errors.hpp"
#include "core/store/new_ids.hpp"

namespace fetool::store {
namespace {

constexpr BulkFiles::Folder share_folder{gallery_folder, gallery_block_kind,
                                         "SELECT file FROM share_blocks"};

Digest digest_column(const Query& row, int column, const Database& database) {
  ByteReader in(row.bytes(column), database.path());
  Digest digest{};
  in.fill(digest);
  in.expect_end();
  return digest;
}

Query gallery_row(const Database& database, std::string_view columns) {
  Query row = database.query(fmt::format("SELECT {} FROM share_gallery", columns));
  if (!row.next()) {
    throw bad_input("{}: damaged: it has no gallery", database.path());
  }
  return row;
}

}  // namespace

void ShareGallery::create(const Database& database, const std::string& key) {
  database.run("INSERT INTO share_gallery VALUES (?, ?, 0, x'')", key,
               ShareBlocks({}, {}, {}, {}).roster_digest());
}

ShareGallery::State ShareGallery::state(const Database& database) {
  const Query row = gallery_row(
      database, "key, roster, people, (SELECT coalesce(sum(rows), 0) FROM share_blocks)");
  return {row.text(0), digest_column(row, 1, database), row.count(2), row.count(3)};
}

Bytes ShareGallery::key_update(const Database& database) {
  const Query row = gallery_row(database, "key_update");
  const ByteView bytes = row.bytes(0);
  return {bytes.begin(), bytes.end()};
}

ShareGallery::ShareGallery(const Database& database, const Setup& setup, FormatOf format,
                           Access access)
    : database_(database),
      setup_(setup),
      format_of_(std::move(format)),
      files_(database, setup, share_folder, access) {
  // A killed change may have left old shares, and its repetition may find nothing else to do.
  if (access == Access::change) {
    files_.delete_unused();
  }
}

ShareBlocks ShareGallery::blocks() const {
  const auto most_rows = static_cast<std::int64_t>(rows_per_share_block(format().row_words));
  std::vector<ShareBlock> blocks;
  for (Query rows = database_.query(
           "SELECT file, rows, longest_id, first_key FROM share_blocks ORDER BY first_key");
       rows.next();) {
    blocks.push_back({rows.integer(0), static_cast<std::size_t>(rows.count(1, most_rows)),
                      static_cast<std::size_t>(rows.count(2, longest_id)),
                      digest_column(rows, 3, database_)});
  }
  return {folder_of(database_.path()) / gallery_folder, setup_, format(), std::move(blocks)};
}

ShareGallery::Counts ShareGallery::count_rows(std::span<const std::string> ids) const {
  Counts counts;
  for (const std::string& id : ids) {
    counts.emplace(id, 0);
  }
  const ShareBlocks all = blocks();
  for (std::size_t block = 0; block < all.list().size(); ++block) {
    for_each_line(all.ids_in(block), [&](std::string_view id) {
      if (const auto found = counts.find(id); found != counts.end()) {
        ++found->second;
      }
    });
  }
  return counts;
}

void ShareGallery::rewrite(std::span<const ShareBlock> old, const Fill& fill) {
  ShareWriter writer(format(), rows_per_share_block(format().row_words),
                     [&](const ShareRows&, const auto& chunks) { return files_.write(chunks); });
  fill(writer);
  for (const ShareBlock& block : old) {
    database_.run("DELETE FROM share_blocks WHERE file = ?", block.file);
  }
  for (const ShareBlock& block : writer.finish()) {
    database_.run("INSERT INTO share_blocks VALUES (?, ?, ?, ?)", block.file, block.first,
                  static_cast<std::int64_t>(block.rows),
                  static_cast<std::int64_t>(block.longest_id));
  }
}

// Keys start with the time, so new rows mostly go in the last block. Elsewhere, the next block
// takes what is pushed out if it has much room.
void ShareGallery::insert(const RowKey& first, const Fill& fill) {
  const ShareBlocks all = blocks();
  const std::span list = all.list();
  std::size_t end = std::ranges::upper_bound(list, first, {}, &ShareBlock::first) - list.begin();
  const std::size_t begin = std::max<std::size_t>(end, 1) - 1;
  if (end < list.size() && 2 * list[end].rows < rows_per_share_block(format().row_words)) {
    ++end;
  }
  rewrite(list.subspan(begin, end - begin), [&](ShareWriter& writer) {
    bool is_due = true;
    for (std::size_t block = begin; block < end; ++block) {
      all.load(block).for_each(format().row_words, [&](const RowKey& key, auto id, auto words) {
        if (first < key && std::exchange(is_due, false)) {
          fill(writer);
        }
        writer.add(key, id, words);
      });
    }
    if (is_due) {
      fill(writer);
    }
  });
}

void ShareGallery::enrol(const RowKey& first, std::span<const std::string> ids, Enrolling mode,
                         const Fill& fill) {
  const Counts had = count_rows(ids);
  Counts would_have = mode == Enrolling::add ? had : Counts();
  std::vector<std::string> fresh;
  for (const std::string& id : ids) {
    const bool is_there = had.at(id) > 0;
    if (mode == (is_there ? Enrolling::fresh : Enrolling::add)) {
      throw is_there ? enrolled_already(id) : not_enrolled(id);
    }
    const std::size_t rows = ++would_have[id];
    if (rows > most_samples) {
      throw too_many_samples(id);
    }
    if (rows == 1 && !is_there) {
      fresh.push_back(id);
    }
  }
  check_new_ids(fresh, [all = blocks()](const auto& take) {
    for (std::size_t block = 0; block < all.list().size(); ++block) {
      for_each_line(all.ids_in(block), take);
    }
  });
  if (mode == Enrolling::replace) {
    remove(had);
  }
  insert(first, fill);
  database_.run("UPDATE share_gallery SET people = people + ?",
                mode == Enrolling::add ? 0 : std::ssize(had));
}

void ShareGallery::remove(const Counts& people) {
  const ShareBlocks all = blocks();
  for (std::size_t block = 0; block < all.list().size(); ++block) {
    bool has_any = false;
    for_each_line(all.ids_in(block), [&](std::string_view id) { has_any |= people.contains(id); });
    if (!has_any) {
      continue;
    }
    rewrite({&all.list()[block], 1}, [&](ShareWriter& writer) {
      all.load(block).for_each(format().row_words, [&](const RowKey& key, auto id, auto words) {
        if (!people.contains(id)) {
          writer.add(key, id, words);
        }
      });
    });
  }
  database_.run("UPDATE share_gallery SET people = people - ?",
                std::ranges::count_if(people, [](const auto& one) { return one.second > 0; }));
}

void ShareGallery::replace_all(std::int64_t people, const Fill& fill) {
  rewrite(blocks().list(), fill);
  database_.run("UPDATE share_gallery SET people = ?", people);
}

std::vector<std::string> ShareGallery::enrolments() const {
  database_.check_integrity("enrolments");
  std::vector<std::string> names;
  for (Query rows = database_.query("SELECT name FROM enrolments"); rows.next();) {
    names.push_back(rows.text(0));
  }
  return names;
}

bool ShareGallery::take_enrolment(const std::string& name) const {
  return !has_row(database_, "enrolments", "name = ?1", name) &&
         database_.run("INSERT INTO enrolments VALUES (?)", name) > 0;
}

void ShareGallery::set_key(const std::string& key, ByteView update) const {
  database_.run("UPDATE share_gallery SET key = ?, key_update = coalesce(?, x'')", key, update);
  database_.run("DELETE FROM enrolments");
}

void ShareGallery::commit() {
  database_.run("UPDATE share_gallery SET roster = ?", blocks().roster_digest());
  files_.commit();
}

}  // namespace fetool::store
