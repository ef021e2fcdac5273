#include "common/halo.hpp"

#include <algorithm>

namespace bench {
namespace {

class Transfers {
 public:
  Transfers(const World& world, const Decomposition& decomposition, int axis)
      : comm_(world.comm()), neighbours_{decomposition.above[axis], decomposition.below[axis]} {}

  void start(int way, const void* outgoing, size_t outgoing_bytes, void* incoming,
             size_t incoming_bytes) {
    for (size_t at = 0; at < incoming_bytes; at += largest_message) {
      MPI_Irecv(static_cast<char*>(incoming) + at, piece(incoming_bytes - at), MPI_BYTE,
                neighbours_[1 - way], way, comm_, &requests_.emplace_back());
    }
    for (size_t at = 0; at < outgoing_bytes; at += largest_message) {
      MPI_Isend(static_cast<const char*>(outgoing) + at, piece(outgoing_bytes - at), MPI_BYTE,
                neighbours_[way], way, comm_, &requests_.emplace_back());
    }
  }

  void wait() {
    std::vector<MPI_Status> statuses(requests_.size());
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), statuses.data());
  }

 private:
  static constexpr size_t largest_message = 1 << 30;  // MPI counts are ints.
  static int piece(size_t bytes) { return static_cast<int>(std::min(largest_message, bytes)); }

  MPI_Comm comm_;
  int neighbours_[2];
  std::vector<MPI_Request> requests_;
};

}  // namespace

void exchange_faces(const World& world, const Decomposition& decomposition, int axis,
                    const void* outgoing, void* incoming, size_t face_bytes) {
  Transfers transfers(world, decomposition, axis);
  for (int way = 0; way < 2; ++way) {
    transfers.start(way, static_cast<const char*>(outgoing) + way * face_bytes, face_bytes,
                    static_cast<char*>(incoming) + way * face_bytes, face_bytes);
  }
  transfers.wait();
}

void shift_bytes(const World& world, const Decomposition& decomposition, int axis, int way,
                 const void* outgoing, size_t outgoing_bytes, void* incoming,
                 size_t incoming_bytes) {
  Transfers transfers(world, decomposition, axis);
  transfers.start(way, outgoing, outgoing_bytes, incoming, incoming_bytes);
  transfers.wait();
}

}  // namespace bench
