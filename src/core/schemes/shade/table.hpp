#pragma once

#include "core/schemes/ot/pads.hpp"
#include "core/schemes/shade/rows.hpp"

// A live template is a list of choices. An enrolled one is a table with a row for each option of
// each choice, such that the score follows from the sum of the chosen rows. That is the idea of
// SHADE and GSHADE (Bringer, Chabanne, Patey and others, 2013 and 2014). Here each row also has a
// tag, <alpha, counters>, so that whoever adds rows up cannot change the sum.
namespace fetool::shade {

using Choices = SecretBuffer<std::uint32_t>;

// What a table's rows are made from, or one of two additive shares of that. Rows are linear in it.
struct Share {
  Words cells;  // Lanes, as in a row.
  Words tags;
  Words alpha;  // Empty in the token's share.
};

// How the rows of one kind of template follow from a share. It holds no secret.
class Table {
 public:
  virtual ~Table() = default;

  // One row for each choice of the batch, in place of zeros.
  virtual void write_rows(const Share& share, const ot::Batch& batch, std::uint32_t option,
                          WordSpan rows) const = 0;
  // The row that is in every sum, whatever is chosen; in place of zeros.
  virtual void write_constant(const Share& /*share*/, WordSpan /*row*/) const {}

  Share token_share(const Seed& seed) const;
  // Takes the token's share out of a whole table, which leaves the server's.
  Share server_share(Share whole, const Seed& token_seed) const;

  RowFormat format;
  ot::Plan plan;
  // The sizes of a share's parts.
  std::size_t cell_words = 0;
  std::size_t tag_count = 0;
  std::size_t alpha_count = 0;

 protected:
  // Zeros, but for alpha.
  Share blank_table(const Seed& alpha_seed) const;
};

bool are_residues(WordView words);

// Uniform words, whose purpose is part of the format.
Words draw_words(const Seed& seed, std::uint16_t purpose, std::uint64_t index, std::size_t count);

}  // namespace fetool::shade
