// The product of bfloat.hpp, by oneDNN's matrix multiplication.
#include <vector>

#include <dnnl.hpp>

#include <bary/algebra/bfloat.hpp>

namespace {

using bary::Bfloat;
using bary::In;
using bary::View;
using Type = dnnl::memory::data_type;

template <class T>
dnnl::memory::desc layout_of(View<T> matrix, Type type, bool transposed) {
  const auto rows = static_cast<dnnl::memory::dim>(matrix.rows);
  const auto columns = static_cast<dnnl::memory::dim>(matrix.columns);
  const auto stride = static_cast<dnnl::memory::dim>(matrix.stride);
  if (transposed) return {{columns, rows}, type, dnnl::memory::dims{1, stride}};
  return {{rows, columns}, type, dnnl::memory::dims{stride, 1}};
}

// oneDNN keeps the code that it has generated for each shape. Threads share it, so each call brings its own
// scratch memory.
void multiply(In<Bfloat> a, In<Bfloat> b, View<float> c) {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const auto left = layout_of(a, Type::bf16, false);
  const auto right = layout_of(b, Type::bf16, true);
  const auto result = layout_of(c, Type::f32, false);
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
#if DNNL_VERSION_MAJOR >= 3
  const dnnl::matmul::primitive_desc plan(engine, left, right, result, attributes);
#else
  const dnnl::matmul::primitive_desc plan({left, right, result}, attributes, engine);
#endif
  dnnl::stream stream(engine);
  dnnl::matmul(plan).execute(stream, {{DNNL_ARG_SRC, {left, engine, const_cast<Bfloat*>(a.data)}},
                                      {DNNL_ARG_WEIGHTS, {right, engine, const_cast<Bfloat*>(b.data)}},
                                      {DNNL_ARG_DST, {result, engine, c.data}},
                                      {DNNL_ARG_SCRATCHPAD, {plan.scratchpad_desc(), engine}}});
  stream.wait();
}

}  // namespace

// Without the instructions oneDNN would emulate them, more slowly than floats. A later instruction set has
// the bits of those that it includes.
extern "C" bary::BfloatProduct* bary_dnnl_entry() {
  const auto needed = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  const auto present = static_cast<unsigned>(dnnl::get_effective_cpu_isa());
  return (present & needed) == needed ? multiply : nullptr;
}
