// The particles at the start, and the force on them. Lengths are in cells and times in steps.
// This file needs neither MPI nor a library of ours, so that a peer's driver can run the same work.
//
// Particles are numbered cell by cell through the whole box, and all about one follows from its
// number. So any thread of any rank can make any cell's particles, and gets the same ones.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "common/random.hpp"

namespace bench::pm {

// The field is -repulsion * grad(smoothed density) / mean density: a soft gas.
constexpr double repulsion = 0.002;

struct Seed {
  double offset[3]{};  // within its cell
  double mass;         // 1 on average
  double velocity[3]{};

  constexpr explicit Seed(std::int64_t number) : mass(0.5 + random_at(8 * number)) {
    for (int axis = 0; axis < 3; ++axis) {
      offset[axis] = random_at(8 * number + 1 + axis);
      velocity[axis] = 0.2 * random_at(8 * number + 4 + axis) - 0.08;
    }
  }
};

class Population {
 public:
  using Cell = std::array<std::int64_t, 3>;

  // A clustered population has a Gaussian cloud, off the centre, over a thin background.
  Population(const Cell& box, std::int64_t per_cell, bool clustered)
      : box_(box), total_(box[0] * box[1] * box[2] * per_cell) {
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double>& below = below_[axis];
      below.push_back(0);
      for (std::int64_t i = 0; i < box[axis]; ++i) {
        const double from_centre = ((i + 0.5) / box[axis] - 0.3) / 0.15;
        below.push_back(below.back() + 0.2 +
                        (clustered ? std::exp(-from_centre * from_centre / 2) : 0));
      }
      const double all = below.back();
      for (double& each : below) each /= all;
    }
  }

  std::int64_t total() const { return total_; }

  // The number of a cell's first particle. x may be one past the end of the row.
  std::int64_t first(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const Span plane = Span{0, total_}.part(below_[2][z], below_[2][z + 1]);
    const Span row = plane.part(below_[1][y], below_[1][y + 1]);
    if (x == 0 || x == box_[0]) return x ? row.end : row.begin;
    // Each boundary is moved at random, so that counts vary from cell to cell as in a real gas.
    const double shift = random_at(~static_cast<std::uint64_t>(x + box_[0] * (y + box_[1] * z)));
    const double from = (below_[0][x - 1] + below_[0][x]) / 2,
                 to = (below_[0][x] + below_[0][x + 1]) / 2;
    return row.at(from + shift * (to - from));
  }

 private:
  struct Span {
    std::int64_t begin, end;
    std::int64_t at(double share) const { return begin + std::llround((end - begin) * share); }
    Span part(double from, double to) const { return {at(from), at(to)}; }
  };

  Cell box_;
  std::int64_t total_;
  std::vector<double> below_[3];  // the share of particles below each coordinate
};

}  // namespace bench::pm
