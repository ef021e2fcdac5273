#include "common/world.hpp"

#include <climits>
#include <numeric>

#include "common/errors.hpp"

namespace bench {
namespace {

double reduce(double value, MPI_Op operation, MPI_Comm comm) {
  double result;
  MPI_Allreduce(&value, &result, 1, MPI_DOUBLE, operation, comm);
  return result;
}

}  // namespace

World::World(MPI_Comm comm) : comm_(comm) {
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
  MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node_comm_);
  MPI_Comm_rank(node_comm_, &node_rank_);
  MPI_Comm_size(node_comm_, &node_size_);
}

World::~World() { MPI_Comm_free(&node_comm_); }

void World::barrier() const { MPI_Barrier(comm_); }
double World::sum(double value) const { return reduce(value, MPI_SUM, comm_); }
double World::max(double value) const { return reduce(value, MPI_MAX, comm_); }
double World::node_sum(double value) const { return reduce(value, MPI_SUM, node_comm_); }

Spread World::spread(double value) const {
  return {reduce(value, MPI_MIN, comm_), sum(value) / size_, max(value)};
}

std::vector<std::string> World::gather(const std::string& text) const {
  const int width = static_cast<int>(max(text.size())) + 1;
  std::string mine = text;
  mine.resize(width);
  std::vector<char> all(is_root() ? static_cast<size_t>(width) * size_ : 0);
  MPI_Gather(mine.data(), width, MPI_CHAR, all.data(), width, MPI_CHAR, 0, comm_);
  std::vector<std::string> texts;
  for (size_t at = 0; at < all.size(); at += width) texts.emplace_back(&all[at]);
  return texts;
}

void World::share_bytes(const void* own, size_t bytes, void* all) const {
  if (sum(bytes) > INT_MAX) throw Refusal("over 2 GiB are to be collected; use a smaller size");
  const int count = static_cast<int>(bytes);
  std::vector<int> counts(size_), starts(size_);
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, comm_);
  std::partial_sum(counts.begin(), counts.end() - 1, starts.begin() + 1);
  MPI_Allgatherv(own, count, MPI_BYTE, all, counts.data(), starts.data(), MPI_BYTE, comm_);
}

void World::refuse_if_any(const std::string& reason) const {
  if (max(reason.size()) == 0) return;
  for (const auto& text : gather(reason)) {
    if (!text.empty()) throw Refusal(text);
  }
  throw Refusal("refused");  // Only the root has the reasons, and only the root prints.
}

}  // namespace bench
