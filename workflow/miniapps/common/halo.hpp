#pragma once

#include <cstddef>

#include "common/decomposition.hpp"
#include "common/world.hpp"

namespace bench {

// Trades packed faces with both neighbours along an axis. Each buffer holds two faces of
// `face_bytes`: first the one that travels up the axis, then the one that travels down.
void exchange_faces(const World& world, const Decomposition& decomposition, int axis,
                    const void* outgoing, void* incoming, size_t face_bytes);

}  // namespace bench
