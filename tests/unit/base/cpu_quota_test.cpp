#include "core/base/cpu_quota.hpp"

#include <map>

#include "support/support.hpp"

namespace fetool {
namespace {

std::optional<std::size_t> quota_with(std::string_view groups,
                                      const std::map<std::string, std::string>& files) {
  const test::TempFolder folder;
  test::write_file(folder / "groups", groups);
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((folder.path() / name).parent_path());
    test::write_file(folder / name, text);
  }
  return processors_by_quota(folder / "groups", folder.path());
}

TEST(CpuQuota, IsTheLeastOnTheWayUpRoundedUp) {
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "150000 100000\n"}}), 2);
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "1000 100000\n"}}), 1);
  EXPECT_EQ(quota_with("0::/pod/a:b/job\n", {{"pod/a:b/job/cpu.max", "max 100000\n"},
                                             {"pod/a:b/cpu.max", "800000 100000\n"},
                                             {"pod/cpu.max", "150000 50000\n"},
                                             {"other/cpu.max", "1 100000\n"}}),
            3);
}

TEST(CpuQuota, IsFoundInAVersion1ContainerThatSeesOnlyItsOwnGroup) {
  const std::map<std::string, std::string> files{{"cpu/cpu.cfs_quota_us", "400000\n"},
                                                 {"cpu/cpu.cfs_period_us", "100000\n"}};
  EXPECT_EQ(quota_with("5:cpuset:/x\n4:cpu,cpuacct:/docker/1f\n0::/docker/1f\n", files), 4);
  EXPECT_EQ(quota_with("5:cpuset:/x\n4:cpuacct:/\n", files), std::nullopt);
}

TEST(CpuQuota, IsAbsentWithoutAReadableLimit) {
  for (const char* text : {"max 100000\n", "", "100000 0\n", "100000\n", "-1 100000\n"}) {
    EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", text}}), std::nullopt) << text;
  }
  EXPECT_EQ(quota_with("", {{"cpu.max", "1 1\n"}}), std::nullopt);
  EXPECT_EQ(quota_with("1:cpu:/\n",
                       {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
}

}  // namespace
}  // namespace fetool
