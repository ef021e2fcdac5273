#pragma once

namespace vir {
template <class T>
T cvt(const T& value);  // Only named, never called.
}
