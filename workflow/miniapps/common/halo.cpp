#include "common/halo.hpp"

#include <algorithm>

namespace bench {

void exchange_faces(const World& world, const Decomposition& decomposition, int axis,
                    const void* outgoing, void* incoming, size_t face_bytes) {
  constexpr size_t largest_message = 1 << 30;  // MPI counts are ints.
  const int neighbours[2] = {decomposition.above[axis], decomposition.below[axis]};
  for (size_t done = 0; done < face_bytes; done += largest_message) {
    const int count = static_cast<int>(std::min(largest_message, face_bytes - done));
    MPI_Request requests[4];
    for (int way = 0; way < 2; ++way) {
      const size_t at = way * face_bytes + done;
      MPI_Irecv(static_cast<char*>(incoming) + at, count, MPI_BYTE, neighbours[1 - way], way,
                world.comm(), &requests[2 * way]);
      MPI_Isend(static_cast<const char*>(outgoing) + at, count, MPI_BYTE, neighbours[way], way,
                world.comm(), &requests[2 * way + 1]);
    }
    MPI_Status statuses[4];
    MPI_Waitall(4, requests, statuses);
  }
}

}  // namespace bench
