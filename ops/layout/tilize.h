// The programs that turn rows into tiles and back, changing the dtype on the way.
#pragma once

#include "device_model/device.h"

namespace tilefuzz::layout {

void Tilize(Device& device, const Tensor& rows, const Tensor& tiles);
void Untilize(Device& device, const Tensor& tiles, const Tensor& rows);

}  // namespace tilefuzz::layout
