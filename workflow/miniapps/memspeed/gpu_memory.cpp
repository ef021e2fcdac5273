// A GPU's memory and caches. Threads move 16 bytes at a time, and neighbours take neighbouring
// words. Every word holds a function of its place, so a kernel that skips or misplaces one is found
// out.
#include "memspeed/cycle.hpp"
#include "memspeed/gpu_team.hpp"

namespace bench::memspeed {
namespace gpu {

using Word = Four<unsigned>;

BENCH_INLINE Word pattern(Index place, unsigned added) {
  const unsigned first = 4 * static_cast<unsigned>(place) + added;
  return {first, first + 1, first + 2, first + 3};
}

BENCH_INLINE unsigned sum_of(const Word& word) { return word[0] + word[1] + word[2] + word[3]; }

// The largest power of two within so many bytes.
Index words_within(double bytes) {
  Index words = 1024;
  while (2.0 * words * sizeof(Word) <= bytes) words *= 2;
  return words;
}

void write(Word* words, Index count, unsigned added) {
  space::for_each(count, [=] BENCH_KERNEL(Index i) { words[i] = pattern(i, added); });
}

double mistakes(const Word* words, Index count, unsigned added) {
  return space::sum(count, [=] BENCH_KERNEL(Index i) {
    const Word found = words[i], wanted = pattern(i, added);
    return found[0] != wanted[0] || found[1] != wanted[1] || found[2] != wanted[2] ||
           found[3] != wanted[3];
  });
}

// The place of a thread's word k, where each has `Each` and a block of 256 takes them side by side.
template <int Each>
BENCH_INLINE Index place_of(Index thread, int k) {
  return (thread & ~Index{255}) * Each + 256 * k + (thread & 255);
}

// A thread loads all its words before it uses one. With `to` equal to `from`, this is an update.
template <int Each>
void move(Word* to, const Word* from, Index count, unsigned added) {
  space::for_each(count / Each, [=] BENCH_KERNEL(Index thread) {
    Word words[Each];
    for (int k = 0; k < Each; ++k) words[k] = from[place_of<Each>(thread, k)];
    for (int k = 0; k < Each; ++k) {
      for (unsigned& value : words[k].values) value += added;
      to[place_of<Each>(thread, k)] = words[k];
    }
  });
}

template <int Each>
void read(const Word* words, Index count, int* wrong) {
  space::for_each(count / Each, [=] BENCH_KERNEL(Index thread) {
    unsigned off = 0;
    for (int k = 0; k < Each; ++k) {
      const Index place = place_of<Each>(thread, k);
      off += sum_of(Word(words[place])) - sum_of(pattern(place, 0));
    }
    if (off) *wrong = 1;
  });
}

// Each block strides through the whole set, so its own first cache is of no use.
void read_around(const Word* words, Index count, Index threads, long rounds, int* wrong) {
  const unsigned mask = count - 1, stride = (count / 256 * 5 / 13 | 1) * 256;
  space::for_each(threads, [=] BENCH_KERNEL(Index thread) {
    unsigned off = 0, place = thread;
    for (long round = 0; round < rounds; ++round) {
      for (int k = 0; k < 8; ++k, place += stride) {
        off += sum_of(Word(words[place & mask])) - sum_of(pattern(place & mask, 0));
      }
    }
    if (off) *wrong = 1;
  });
}

struct alignas(128) Line {
  Line* next;
};

void follow(Line* at, long hops) {
  space::for_each(1, [=] BENCH_KERNEL(Index) {
    Line* line = at->next;
    for (long hop = 0; hop < hops; ++hop) line = line->next;
    at->next = line;
  });
}

// Seconds for one hop of a single thread.
double chase(GpuTeam& team, const std::string& level, double bytes) {
  constexpr long hops_per_round = 256;
  const Cycle cycle(static_cast<size_t>(bytes / sizeof(Line)));
  const space::Buffer<Line> memory(cycle.lines() + 1);
  Line *const lines = memory.data(), *const at = lines + cycle.lines();
  space::for_each(memory.size(), [=] BENCH_KERNEL(Index i) {
    lines[i].next = lines + (lines + i == at ? 0 : cycle.after(i));
  });
  size_t hops = 0;
  const double seconds = team.measure([&](long rounds) {
    follow(at, rounds * hops_per_round);
    hops += rounds * hops_per_round;
  });
  team.verify("read_latency in " + level,
              memory.get(cycle.lines()).next != lines + cycle.reached(hops));
  return seconds / hops_per_round;
}

// Far past the L2 cache, and at most a quarter of what is free.
double large_bytes(const World& world) {
  const double room = device::free_bytes() / 4 / world.node_size();
  return -world.max(-std::min(32 * device::facts().l2_bytes, room));
}

// A GPU's L2 cache may be in two halves that each hold a copy.
double l2_set_bytes() { return device::facts().l2_bytes / 4; }

}  // namespace gpu

using namespace gpu;

void measure_device_memory(GpuTeam& team, bool all) {
  const Index count = words_within(large_bytes(team.world()));
  const space::Buffer<Word> first(count), second(count);
  const space::Buffer<int> wrong(1);
  Word *const a = first.data(), *const b = second.data();
  const auto print = [&](const char* metric, int arrays, double seconds) {
    team.print_rate(metric, "memory", arrays * first.bytes() / seconds / 1e9, "GB/s");
  };
  // The best of 1, 2 and 4 words for each thread, all of them checked.
  const auto fastest = [&](const char* metric, auto kernels, auto launch, auto count_mistakes) {
    double least_s = INFINITY;
    for (const auto kernel : kernels) {
      least_s = std::min(least_s, team.measure_each([&] { launch(kernel); }));
      team.verify(std::string(metric) + " in memory", count_mistakes());
    }
    return least_s;
  };
  const std::array reads{read<1>, read<2>, read<4>};
  const std::array moves{move<1>, move<2>, move<4>};
  team.output().metric("working_set", first.bytes() / 1024.0, "KiB", "memory/gpu");

  const double write_s = team.measure_each([&] { write(a, count, 0); });
  team.verify("write in memory", mistakes(a, count, 0));
  if (all) print("write_bandwidth", 1, write_s);
  print("read_bandwidth", 1,
        fastest(
            "read", reads, [&](auto kernel) { kernel(a, count, wrong.data()); },
            [&] { return wrong.get(0); }));
  const auto copied_wrongly = [&] {
    const double found = mistakes(b, count, 0);
    write(b, count, 1);
    return found;
  };
  const double copy_s =
      fastest("copy", moves, [&](auto kernel) { kernel(b, a, count, 0); }, copied_wrongly);
  print("copy_bandwidth", 2, copy_s);
  const double memcpy_s = team.measure_each([&] { device::queue_copy(b, a, first.bytes()); });
  team.verify("cudaMemcpy in memory", copied_wrongly());
  print("memcpy_bandwidth", 2, memcpy_s);
  team.output().metric("copy_over_memcpy", memcpy_s / copy_s, "");
  unsigned updates = 0;
  print("update_bandwidth", 2,
        fastest(
            "update", moves, [&](auto kernel) { kernel(a, a, count, 1), ++updates; },
            [&] { return mistakes(a, count, updates); }));
}

void measure_l2_bandwidth(GpuTeam& team) {
  const space::Buffer<Word> words(words_within(l2_set_bytes()));
  const space::Buffer<int> wrong(1);
  const Index threads = device::facts().resident_threads;
  write(words.data(), words.size(), 0);
  const double seconds = team.measure(
      [&](long rounds) { read_around(words.data(), words.size(), threads, rounds, wrong.data()); });
  team.verify("read in L2", wrong.get(0));
  team.output().metric("cache_size", device::facts().l2_bytes / 1024, "KiB", "L2/gpu");
  team.output().metric("working_set", words.bytes() / 1024.0, "KiB", "L2/gpu");
  team.print_rate("read_bandwidth", "L2", 8 * threads * sizeof(Word) / seconds / 1e9, "GB/s");
}

void measure_device_latency(GpuTeam& team) {
  const std::pair<std::string, double> levels[] = {
      {"L1", 8192}, {"L2", l2_set_bytes() / 4}, {"memory", large_bytes(team.world()) / 4}};
  for (const auto& [level, bytes] : levels) {
    team.output().metric("read_latency", 1e9 * chase(team, level, bytes), "ns", level + "/gpu");
  }
}

}  // namespace bench::memspeed
