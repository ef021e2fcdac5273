#pragma once

#include <cstddef>
#include <vector>

#include "common/decomposition.hpp"
#include "common/world.hpp"

namespace bench {

// Trades packed faces with both neighbours along an axis. Each buffer holds two faces of
// `face_bytes`: first the one that travels up the axis, then the one that travels down.
void exchange_faces(const World& world, const Decomposition& decomposition, int axis,
                    const void* outgoing, void* incoming, size_t face_bytes);

// Sends `bytes` one way along an axis (0 is up), and takes what comes from the other side.
void shift_bytes(const World& world, const Decomposition& decomposition, int axis, int way,
                 const void* outgoing, size_t outgoing_bytes, void* incoming,
                 size_t incoming_bytes);

// Sends a list to each neighbour along an axis. Returns all that they have sent.
template <class T>
std::vector<T> exchange_lists(const World& world, const Decomposition& decomposition, int axis,
                              const std::vector<T>& up, const std::vector<T>& down) {
  const size_t sent[2] = {up.size(), down.size()};
  size_t coming[2];
  exchange_faces(world, decomposition, axis, sent, coming, sizeof(size_t));
  std::vector<T> arrived(coming[0] + coming[1]);
  for (int way = 0; way < 2; ++way) {
    shift_bytes(world, decomposition, axis, way, (way ? down : up).data(), sent[way] * sizeof(T),
                arrived.data() + way * coming[0], coming[way] * sizeof(T));
  }
  return arrived;
}

}  // namespace bench
