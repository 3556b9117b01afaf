#include "core/protocol/parcel.hpp"

#include <gtest/gtest.h>

#include "core/format/message.hpp"

namespace fetool {
namespace {

SecretBytes container_of(std::string_view kind, const std::vector<Bytes>& chunks) {
  MemorySink sink;
  FileWriter out(sink, {std::string(kind), {"rlwe", std::string(32, 'a'), Json::object()}});
  for (const Bytes& chunk : chunks) {
    out.chunk(chunk);
  }
  out.finish();
  return sink.take();
}

Digest fingerprint_of(ByteView bytes) {
  Parcel parcel;
  parcel.write(bytes);
  return parcel.fingerprint();
}

TEST(Parcel, AnyChangeToItsBytesChangesItsFingerprint) {
  const SecretBytes bytes = container_of("probe", {Bytes(3, 1), Bytes(70, 2)});
  const Digest right = fingerprint_of(bytes);
  ASSERT_NE(right, Digest{});
  for (std::size_t place = 0; place < bytes.size(); ++place) {
    SecretBytes changed = bytes;
    changed[place] ^= 1;
    EXPECT_NE(fingerprint_of(changed), right) << place;
  }
  EXPECT_NE(fingerprint_of(ByteWriter().raw(bytes).number('x').view()), right);
  // These have sound checksums.
  EXPECT_NE(fingerprint_of(container_of("other", {Bytes(3, 1), Bytes(70, 2)})), right);
  EXPECT_NE(fingerprint_of(container_of("probe", {Bytes(3, 1), Bytes(70, 3)})), right);
  EXPECT_NE(fingerprint_of(container_of("probe", {Bytes(70, 2), Bytes(3, 1)})), right);
}

TEST(Parcel, KeepsTheDigestsOfItsChunksUntilItGrows) {
  for (const std::size_t size : {5, 17 << 20}) {
    const std::vector chunks{Bytes(size, 1), Bytes(64, 2)};
    Parcel parcel;
    parcel.write(container_of("probe", chunks));
    EXPECT_EQ(parcel.fingerprint(1), Digest{});
    EXPECT_NE(parcel.fingerprint(2), Digest{});
    EXPECT_EQ(parcel.digests(), (std::vector{chunk_digest(chunks[0]), chunk_digest(chunks[1])}));
    parcel.write(chunks[1]);
    EXPECT_TRUE(parcel.digests().empty());
    EXPECT_EQ(parcel.fingerprint(), Digest{});
  }
}

}  // namespace
}  // namespace fetool
