#include "cli/functions/pairing/rows.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"

namespace fetool::pairing {
namespace {

std::size_t rows_per_batch() {
  return 8 * thread_count();
}

void write_chunks(const RowSource& rows, std::size_t length, const char* activity, FileWriter& out,
                  const MakeChunk& make_chunk) {
  Progress progress(activity, 0);
  const auto write_batch = [&](Row batch) {
    std::vector<ByteWriter> chunks(batch.size() / length);
    parallel_for(chunks.size(), [&](std::size_t i, std::size_t /*worker*/) {
      make_chunk(batch.subspan(i * length, length), chunks[i]);
      progress.advance();
    });
    for (const ByteWriter& chunk : chunks) {
      out.chunk(chunk.view());
    }
  };
  in_batches<std::int64_t>(rows, length, rows_per_batch(), write_batch);
}

}  // namespace

void write_ciphertexts(Call& call, const Settings& settings, FileWriter& out,
                       const MakeChunk& encrypt) {
  write_chunks(values_for(call, settings.task, out), settings.task.length, "encrypting", out,
               encrypt);
  out.finish();
}

void write_keys(Call& call, const Settings& settings, FileWriter& out, const MakeChunk& derive,
                bool judged) {
  const auto write = [&](const RowSource& rows) {
    write_chunks(rows, settings.weights, "making keys", out, derive);
  };
  issue_function_keys(call, settings.task, settings.shape(), out, write, judged);
}

void write_results(Decryption& decryption, const Settings& settings, std::span<const Result> found,
                   std::string_view place) {
  const auto text = [&](std::int64_t units) {
    return settings.task.format(std::to_string(units), settings.degree);
  };
  std::vector<std::string> numbers;
  for (const Result& result : found) {
    if (!result) {
      throw bad_input("{}: the result for key {} is outside the range -{} to {}", place,
                      numbers.size() + 1, text(settings.largest_result),
                      text(settings.largest_result))
          .with_hint("a key or a ciphertext was altered, or made for other bounds");
    }
    numbers.push_back(std::to_string(*result));
  }
  decryption.write(numbers);
}

void decrypt_chunks(Call& call, const Settings& settings, Decryption& decryption,
                    std::size_t most_at_once,
                    const std::function<ResultRows(std::span<ByteReader>)>& decrypt) {
  Progress progress("decrypting", 0);
  const std::size_t batch_rows = std::max(rows_per_batch(), most_at_once * thread_count());
  while (auto input = call.inputs.take()) {
    FileReader& file = input->file("ciphertext", call.setup());
    std::uint64_t row = 0;
    functions::RowChunks chunks = decryption.ciphertexts_in(file);
    for (auto in = chunks.next(); in;) {
      std::vector<Bytes> batch;
      for (; in && batch.size() < batch_rows; in = chunks.next()) {
        const ByteView chunk = in->rest();
        batch.emplace_back(chunk.begin(), chunk.end());
      }
      const std::size_t at_once = std::min(most_at_once, divide_up(batch.size(), thread_count()));
      ResultRows found(batch.size());
      parallel_for(divide_up(batch.size(), at_once), [&](std::size_t task, std::size_t /*worker*/) {
        std::vector<ByteReader> own;
        for (std::size_t i = task * at_once; i < batch.size() && own.size() < at_once; ++i) {
          own.emplace_back(batch[i], file.name());
        }
        std::ranges::move(decrypt(own), &found[task * at_once]);
        std::ranges::for_each(own, &ByteReader::expect_end);
        progress.advance(own.size());
      });
      for (const auto& numbers : found) {
        write_results(decryption, settings, numbers,
                      fmt::format("{}: vector {}", file.name(), ++row));
      }
    }
  }
  decryption.finish();
}

std::vector<Result> for_each_key(std::size_t count,
                                 const std::function<Result(std::size_t)>& result_of) {
  std::vector<Result> found(count);
  parallel_for(count, [&](std::size_t k, std::size_t /*worker*/) { found[k] = result_of(k); });
  return found;
}

StagedLogarithm standard_logarithm(const Settings& settings, std::size_t searches) {
  const Curve& curve = *settings.curve;
  return {curve, curve.pair(curve.g1().generator(), curve.g2().generator()),
          settings.largest_result, settings.task.weight_stride(), searches};
}

SecretBuffer<std::int64_t> read_weights(ByteReader& in, const Settings& settings) {
  SecretBuffer<std::int64_t> weights(settings.weights);
  in.fill(weights);
  for (const std::int64_t weight : weights) {
    if (weight < -settings.task.y_units || weight > settings.task.y_units) {
      in.damaged("a weight is outside the bound");
    }
  }
  return weights;
}

Seed read_seed(FileReader& key) {
  Seed seed;
  ByteReader in = key.fields();
  in.fill(seed);
  in.expect_end();
  return seed;
}

}  // namespace fetool::pairing
