// ONNX Runtime is loaded when a network is first opened, so that bary runs without it.
#pragma once

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

namespace bary::encoders {

// Before any use of the namespace Ort. Throws Error if the library is absent, or older than the headers.
void load_runtime();

}  // namespace bary::encoders
