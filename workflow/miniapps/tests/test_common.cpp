#include "common/decomposition.hpp"
#include "common/energy.hpp"
#include "common/memory.hpp"
#include "tests/testing.hpp"

using namespace bench;

TEST(ranks_tile_the_box_and_agree_on_their_neighbours) {
  const Index3 cells{37, 20, 53};
  for (int ranks = 1; ranks <= 36; ++ranks) {
    Index covered = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const Decomposition mine(cells, ranks, rank, "auto");
      covered += volume(mine.extent);
      for (int axis = 0; axis < 3; ++axis) {
        const Decomposition next(cells, ranks, mine.above[axis], "auto");
        EXPECT(next.below[axis] == rank, ranks, rank, axis);
        EXPECT(next.origin[axis] == (mine.origin[axis] + mine.extent[axis]) % cells[axis], ranks);
      }
    }
    EXPECT(covered == volume(cells), ranks);
  }
}

TEST(many_ranks_split_all_three_axes) {
  const Decomposition decomposition({2048, 2048, 2048}, 4096, 0, "auto");
  for (int axis = 0; axis < 3; ++axis) EXPECT(decomposition.is_split(axis), axis);
}

TEST(stacked_cubes_keep_the_work_per_copy) {
  EXPECT((stack_cubes(10, 8) == Index3{20, 20, 20}), "8 copies");
  EXPECT((stack_cubes(10, 12) == Index3{20, 20, 30}), "12 copies");
  EXPECT((stack_cubes(10, 7) == Index3{10, 10, 70}), "7 copies");
}

TEST(a_parent_control_group_limits_the_memory) {
  const testing::Scratch root;
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  const double node = available_bytes(root.path());
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "4096\n");
  const double version_2 = available_bytes(root.path());
  root.write("proc/self/cgroup", "5:cpu:/job\n4:memory:/job\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "2048\n");
  const double version_1 = available_bytes(root.path());
  EXPECT(node == 8000 * 1024 && version_2 == 4096 && version_1 == 2048, node, version_2, version_1);
}

TEST(rapl_counts_packages_and_their_memory_across_a_wrap) {
  const testing::Scratch root;
  const auto zone = [&](const std::string& number, const std::string& name, long microjoules) {
    const std::string path = "sys/class/powercap/intel-rapl:" + number;
    root.write(path + "/name", name + "\n");
    root.write(path + "/max_energy_range_uj", "100000000\n");
    root.write(path + "/energy_uj", std::to_string(microjoules) + "\n");
  };
  const auto set = [&](long first, long second, long memory, long counted_twice) {
    zone("0", "package-0", first);
    zone("0:0", "core", counted_twice);
    zone("0:1", "dram", memory);
    zone("1", "psys", counted_twice);
    zone("2", "package-1", second);
  };
  set(1'000'000, 95'000'000, 0, 0);
  EnergyMeter meter(rapl_counters(root.path()));
  meter.start();
  set(8'000'000, 15'000'000, 500'000, 77'000'000);
  meter.stop();
  EXPECT(std::abs(meter.joules() - (7 + 20 + 0.5)) < 1e-9, meter.joules());

  meter.start();
  root.write("sys/class/powercap/intel-rapl:2/energy_uj", "");
  meter.stop();
  EXPECT(std::isnan(meter.joules()), "a part must not pass for the whole");
}
