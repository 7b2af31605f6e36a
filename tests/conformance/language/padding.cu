// Every byte of a union survives each way of passing it, whichever member has padding there.
#include <cstdio>
#include <cstring>

template <class Member> union Overlaid {
  Member member;
  unsigned char bytes[sizeof(Member)];
};

// The host passes these in floating-point registers.
template <class Member> union WithFloats {
  Member member;
  float floats[sizeof(Member) / 4];
};

// clang-format off
struct Leading { int steps; double rate; };
struct Trailing { double rate; char kind; };
struct Mixed { char a; short b; char c; long d; bool e; const int *f; };
struct Nested { Trailing items[3]; char last; };
struct Fields { unsigned low : 3, middle : 17; long whole; unsigned high : 5; };
struct Wide { char tag; __int128 values[2]; };
struct alignas(32) Aligned { char tag; float4 values; };
struct FloatFirst { float scale; double rate; };
struct FloatLast { double rate; float scale; };
struct Holder { Overlaid<Leading> first[2]; Overlaid<Mixed> second; };
// clang-format on

template <class Value> __host__ __device__ __noinline__ Value same(Value value) { return value; }
template <class Value> __host__ __device__ Value inlined(Value value) { return value; }

template <class Value> __device__ Value recursive(Value value, int depth) {
  return depth ? recursive(same(value), depth - 1) : value;
}

// Its second base makes a call go through a thunk.
struct Other {
  __device__ virtual void unused() {}
};
template <class Value> struct Base {
  __device__ virtual Value pass(Value value) = 0;
};
template <class Value> struct Derived : Other, Base<Value> {
  __device__ Value pass(Value value) override { return value; }
};

enum { WAYS = 10 };

template <class Value> __global__ void pass(Value value, Value changed, Value *out, int zero) {
  __shared__ Value shared;
  out[0] = value;
  out[1] = same(value);
  out[2] = inlined(value);
  out[3] = recursive(value, 2 + zero);
  Value (*volatile pointer)(Value) = same<Value>;
  out[4] = pointer(value);
  Derived<Value> derived;
  Base<Value> *volatile base = &derived;
  out[5] = base->pass(value);
  out[6] = [=] { return value; }();
  shared = value;
  Value local[2] = {shared, zero ? changed : value};
  out[7] = local[zero + 1];
  ((unsigned char *)&changed)[zero] ^= zero;
  out[8] = changed;
}

template <class Value> void check(const char *name) {
  Value value, *out;
  for (size_t i = 0; i < sizeof value; i++) ((unsigned char *)&value)[i] = 3 * i + 1;
  cudaMallocManaged(&out, WAYS * sizeof value);
  cudaMemset(out, 0, WAYS * sizeof value);
  pass<<<1, 1>>>(value, value, out, 0);
  printf("%s %d ", name, cudaDeviceSynchronize());
  out[WAYS - 1] = same(value);
  for (int way = 0; way < WAYS; way++) putchar(memcmp(&out[way], &value, sizeof value) ? 'x' : '=');
  putchar('\n');
}

#define CHECK(Value) check<Value>(#Value)

int main() {
  CHECK(Overlaid<Leading>);
  CHECK(Overlaid<Trailing>);
  CHECK(Overlaid<Mixed>);
  CHECK(Overlaid<Nested>);
  CHECK(Overlaid<Fields>);
  CHECK(Overlaid<Wide>);
  CHECK(Overlaid<Aligned>);
  CHECK(WithFloats<FloatFirst>);
  CHECK(WithFloats<FloatLast>);
  CHECK(Holder);
}
