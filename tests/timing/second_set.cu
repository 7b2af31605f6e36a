// More everyday kernels, to time beside those of conformance/timing/kernels.cu and never to tune
// to. As there, the work grows with the number of SMs, and kernels with one prefix do one job.
//   second_set [NAME]    launches and checks each kernel once, or those whose names hold NAME
#include "second_set.h"
#include <cuda_fp16.h>
#include <mma.h>

// A 5 x 5 binomial filter. The input has a border of two pixels.
constexpr int BlurWidth = 512, BlurPitch = BlurWidth + 4;
__constant__ float blur_weights[25];

KERNEL blur_global(float *out, const float *in) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  float sum = 0;
  for (int i = 0; i < 25; i++) sum += blur_weights[i] * in[(y + i / 5) * BlurPitch + x + i % 5];
  out[y * BlurWidth + x] = sum;
}

KERNEL blur_shared(float *out, const float *in) {
  __shared__ float tile[12][36];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 8;
  for (int i = y * 32 + x; i < 12 * 36; i += 256)
    tile[i / 36][i % 36] = in[(top + i / 36) * BlurPitch + left + i % 36];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 25; i++) sum += blur_weights[i] * tile[y + i / 5][x + i % 5];
  out[(top + y) * BlurWidth + left + x] = sum;
}

void blur() {
  int rows = sms * 32;
  float binomial[] = {1, 4, 6, 4, 1}, weights[25];
  for (int i = 0; i < 25; i++) weights[i] = binomial[i / 5] * binomial[i % 5] / 256;
  cudaMemcpyToSymbol(blur_weights, weights, sizeof weights);
  Input<float> in((rows + 4) * BlurPitch, any_float);
  auto right = [&](auto &got, size_t at) {
    size_t corner = at / BlurWidth * BlurPitch + at % BlurWidth;
    float sum = 0;
    for (int i = 0; i < 25; i++) sum += weights[i] * in[corner + i / 5 * BlurPitch + i % 5];
    return agrees(got[at], sum);
  };
  dim3 grid(BlurWidth / 32, rows / 8), block(32, 8);
  RUN(blur_global, float, rows *BlurWidth, right, grid, block, in.device);
  RUN(blur_shared, float, rows *BlurWidth, right, grid, block, in.device);
}

// Moves particles, which have three coordinates and then three speeds.
KERNEL particles_structs(float *out, const float *in, float time) {
  for (int axis = 0; axis < 3; axis++) {
    float place = in[6 * THREAD + axis], speed = in[6 * THREAD + 3 + axis];
    out[3 * THREAD + axis] = place + time * speed;
  }
}

KERNEL particles_arrays(float *out, const float *in, float time, int count) {
  for (int axis = 0; axis < 3; axis++) {
    float place = in[axis * count + THREAD], speed = in[(3 + axis) * count + THREAD];
    out[axis * count + THREAD] = place + time * speed;
  }
}

void particles() {
  int count = sms * 6144;
  Input<float> in(6 * count, any_float);
  auto in_structs = [&](auto &got, size_t i) {
    return agrees(got[i], in[i / 3 * 6 + i % 3] + 0.25 * in[i / 3 * 6 + 3 + i % 3]);
  };
  auto in_arrays = [&](auto &got, size_t i) {
    return agrees(got[i], in[i] + 0.25 * in[3 * count + i]);
  };
  RUN(particles_structs, float, 3 * count, in_structs, count / 192, 192, in.device, 0.25f);
  RUN(particles_arrays, float, 3 * count, in_arrays, count / 192, 192, in.device, 0.25f, count);
}

// A dense matrix times a vector.
KERNEL gemv_threads(float *out, const float *matrix, const float *vector, int columns) {
  float sum = 0;
  for (int i = 0; i < columns; i++) sum += matrix[THREAD * columns + i] * vector[i];
  out[THREAD] = sum;
}

KERNEL gemv_groups(float *out, const float4 *matrix, const float4 *vector, int quads) {
  int row = THREAD / 8;
  float sum = 0;
  for (int i = threadIdx.x % 8; i < quads; i += 8) {
    float4 a = matrix[row * quads + i], b = vector[i];
    sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  }
  for (int gap = 4; gap; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap, 8);
  if (threadIdx.x % 8 == 0) out[row] = sum;
}

void gemv() {
  int rows = sms * 256, columns = 160;
  Input<float> matrix(rows * columns, any_float), vector(columns, any_float);
  auto right = [&](auto &got, size_t row) {
    double sum = 0;
    for (int i = 0; i < columns; i++) sum += matrix[row * columns + i] * vector[i];
    return agrees(got[row], sum);
  };
  RUN(gemv_threads, float, rows, right, rows / 64, 64, matrix.device, vector.device, columns);
  RUN(gemv_groups, float, rows, right, rows / 32, 256, (float4 *)matrix.device,
      (float4 *)vector.device, columns / 4);
}

// Each block sorts its own keys.
constexpr int SortKeys = 256;

KERNEL sort_bitonic(unsigned *out, const unsigned *in) {
  __shared__ unsigned keys[SortKeys];
  unsigned own = threadIdx.x;
  keys[own] = in[THREAD];
  for (unsigned run = 2; run <= blockDim.x; run *= 2) {
    for (unsigned gap = run / 2; gap; gap /= 2) {
      __syncthreads();
      unsigned other = own ^ gap;
      if (other < own) continue;
      unsigned a = keys[own], b = keys[other];
      if ((a > b) == !(own & run)) keys[own] = b, keys[other] = a;
    }
  }
  __syncthreads();
  out[THREAD] = keys[own];
}

KERNEL sort_ranks(unsigned *out, const unsigned *in) {
  __shared__ unsigned keys[SortKeys];
  unsigned key = keys[threadIdx.x] = in[THREAD], rank = 0;
  __syncthreads();
#pragma unroll 16
  for (unsigned i = 0; i < SortKeys; i++)
    rank += keys[i] < key || (keys[i] == key && i < threadIdx.x);
  out[blockIdx.x * SortKeys + rank] = key;
}

void sort() {
  int count = sms * 8 * SortKeys;
  Input<unsigned> in(count, any_word);
  std::vector<unsigned> sorted = in.host;
  for (auto at = sorted.begin(); at != sorted.end(); at += SortKeys) std::sort(at, at + SortKeys);
  auto right = [&](auto &got, size_t i) { return got[i] == sorted[i]; };
  RUN(sort_bitonic, unsigned, count, right, count / SortKeys, SortKeys, in.device);
  RUN(sort_ranks, unsigned, count, right, count / SortKeys, SortKeys, in.device);
}

// How many keys of a sorted table are below a query? Each SM's worth of blocks has its own table.
constexpr int Levels = 14, TableKeys = 1 << Levels, SearchBlocks = 8;

KERNEL search_sorted(int *out, const unsigned *queries, const unsigned *tables) {
  const unsigned *table = tables + blockIdx.x / SearchBlocks * TableKeys;
  unsigned query = queries[THREAD];
  int low = 0, high = TableKeys - 1;
  while (low < high) {
    int middle = (low + high) / 2;
    if (table[middle] < query)
      low = middle + 1;
    else
      high = middle;
  }
  out[THREAD] = low;
}

// The same keys, laid out as a heap: the children of node n are 2n and 2n + 1.
KERNEL search_tree(int *out, const unsigned *queries, const unsigned *trees) {
  const unsigned *tree = trees + blockIdx.x / SearchBlocks * TableKeys;
  unsigned query = queries[THREAD];
  int node = 1;
  while (node < TableKeys) node = 2 * node + (tree[node] < query);
  out[THREAD] = node - TableKeys;
}

void search() {
  int count = sms * SearchBlocks * 256;
  Input<unsigned> tables(sms * TableKeys,
                         [](size_t i) { return i % TableKeys * 64 + draw() % 64; });
  Input<unsigned> trees(sms * TableKeys, [&](size_t i) {
    unsigned node = std::max<size_t>(1, i % TableKeys), level = 31 - __builtin_clz(node);
    return tables[i - i % TableKeys + ((2 * node + 1) << (Levels - 1 - level)) - TableKeys - 1];
  });
  Input<unsigned> queries(count, [](size_t) { return draw() % (TableKeys * 64); });
  auto right = [&](auto &got, size_t i) {
    auto table = tables.host.begin() + i / (SearchBlocks * 256) * TableKeys;
    return got[i] == std::lower_bound(table, table + TableKeys - 1, queries[i]) - table;
  };
  RUN(search_sorted, int, count, right, count / 256, 256, queries.device, tables.device);
  RUN(search_tree, int, count, right, count / 256, 256, queries.device, trees.device);
}

// Keeps the multiples of three in each segment, in any order. A segment's output opens with a
// count.
constexpr int Segment = 2048;

KERNEL compact_global(unsigned *out, const unsigned *in) {
  unsigned value = in[THREAD], *kept = out + THREAD / Segment * Segment;
  if (value % 3 == 0) kept[1 + atomicAdd(kept, 1)] = value;
}

KERNEL compact_ballot(unsigned *out, const unsigned *in) {
  __shared__ unsigned starts[8], base;
  unsigned value = in[THREAD], *kept = out + THREAD / Segment * Segment;
  unsigned votes = __ballot_sync(~0u, value % 3 == 0), warp = threadIdx.x / 32;
  if (threadIdx.x % 32 == 0) starts[warp] = __popc(votes);
  __syncthreads();
  if (threadIdx.x == 0) {
    unsigned total = 0;
    for (unsigned &start : starts) total += start, start = total - start;
    base = atomicAdd(kept, total);
  }
  __syncthreads();
  unsigned before = __popc(votes & ((1u << threadIdx.x % 32) - 1));
  if (value % 3 == 0) kept[1 + base + starts[warp] + before] = value;
}

void compact() {
  int count = sms * 4 * Segment;
  Input<unsigned> in(count, any_word);
  auto right = [&](auto &got, size_t first) {
    if (first % Segment) return true;
    std::vector<unsigned> expected;
    for (size_t i = first; i < first + Segment; i++)
      if (in[i] % 3 == 0) expected.push_back(in[i]);
    auto kept = got.begin() + first + 1;
    std::sort(expected.begin(), expected.end());
    std::sort(kept, kept + expected.size());
    return got[first] == expected.size() && std::equal(expected.begin(), expected.end(), kept);
  };
  RUN(compact_global, unsigned, count, right, count / 256, 256, in.device);
  RUN(compact_ballot, unsigned, count, right, count / 256, 256, in.device);
}

// Three bytes of colour to one of grey.
__host__ __device__ unsigned luma(unsigned red, unsigned green, unsigned blue) {
  return (77 * red + 150 * green + 29 * blue) >> 8;
}

KERNEL grey_bytes(uint8_t *out, const uint8_t *in) {
  out[THREAD] = luma(in[3 * THREAD], in[3 * THREAD + 1], in[3 * THREAD + 2]);
}

KERNEL grey_words(uint8_t *out, const uchar4 *in) {
  uchar4 a = in[3 * THREAD], b = in[3 * THREAD + 1], c = in[3 * THREAD + 2];
  ((uchar4 *)out)[THREAD] = make_uchar4(luma(a.x, a.y, a.z), luma(a.w, b.x, b.y),
                                        luma(b.z, b.w, c.x), luma(c.y, c.z, c.w));
}

void grey() {
  int pixels = sms * 24576;
  Input<uint8_t> in(3 * pixels, any_word);
  auto right = [&](auto &got, size_t i) {
    return got[i] == luma(in[3 * i], in[3 * i + 1], in[3 * i + 2]);
  };
  RUN(grey_bytes, uint8_t, pixels, right, pixels / 384, 384, in.device);
  RUN(grey_words, uint8_t, pixels, right, pixels / 1536, 384, (uchar4 *)in.device);
}

// Scales each row to a root mean square of one. A block takes a row of halves.
constexpr int NormWidth = 1024;

KERNEL normalise(half *out, const half2 *in, const half2 *gain) {
  __shared__ float parts[4];
  half2 own[4];
  float squares = 0;
  for (int i = 0; i < 4; i++) {
    own[i] = in[blockIdx.x * NormWidth / 2 + i * 128 + threadIdx.x];
    float2 pair = __half22float2(own[i]);
    squares += pair.x * pair.x + pair.y * pair.y;
  }
  for (int gap = 16; gap; gap /= 2) squares += __shfl_down_sync(~0u, squares, gap);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = squares;
  __syncthreads();
  half2 scale = __float2half2_rn(rsqrtf((parts[0] + parts[1] + parts[2] + parts[3]) / NormWidth));
  for (int i = 0; i < 4; i++) {
    int column = i * 128 + threadIdx.x;
    ((half2 *)out)[blockIdx.x * NormWidth / 2 + column] = own[i] * scale * gain[column];
  }
}

half any_half(size_t) { return __float2half(draw_unit()); }

void normalise_rows() {
  int rows = sms * 40;
  Input<half> in(rows * NormWidth, any_half), gain(NormWidth, any_half);
  std::vector<double> squares(rows);
  for (int i = 0; i < rows * NormWidth; i++) squares[i / NormWidth] += float(in[i]) * float(in[i]);
  auto right = [&](auto &got, size_t i) {
    double scale = sqrt(NormWidth / squares[i / NormWidth]);
    return agrees(float(got[i]), float(in[i]) * scale * float(gain[i % NormWidth]), 2e-3);
  };
  RUN(normalise, half, rows * NormWidth, right, rows, 128, (half2 *)in.device,
      (half2 *)gain.device);
}

// The price of a European call, by Black and Scholes.
__host__ __device__ float call_price(float spot, float strike, float years) {
  float rate = 0.03f, spread = 0.25f * sqrtf(years);
  float high = (logf(spot / strike) + rate * years) / spread + spread / 2, low = high - spread;
  return (spot * erfcf(-high * 0.70710678f) -
          strike * expf(-rate * years) * erfcf(-low * 0.70710678f)) /
         2;
}

KERNEL options(float *out, const float *spot, const float *strike, const float *years, int count) {
  for (int i = THREAD; i < count; i += gridDim.x * blockDim.x)
    out[i] = call_price(spot[i], strike[i], years[i]);
}

void price_options() {
  int count = sms * 8192;
  auto positive = [](size_t) { return 2 + draw_unit(); };
  Input<float> spot(count, positive), strike(count, positive), years(count, positive);
  auto right = [&](auto &got, size_t i) {
    return agrees(got[i], call_price(spot[i], strike[i], years[i]));
  };
  RUN(options, float, count, right, sms * 8, 128, spot.device, strike.device, years.device, count);
}

// A seven-point Laplacian in FP64, on a ring in x and y. A thread marches through the planes.
constexpr int GridWidth = 64, GridDepth = 18;

KERNEL laplacian(double *__restrict__ out, const double *__restrict__ in, int rows) {
  int x = threadIdx.x, y = blockIdx.x * 4 + threadIdx.y, plane = rows * GridWidth;
  int at = y * GridWidth + x, west = at - x + (x + GridWidth - 1) % GridWidth;
  int east = at - x + (x + 1) % GridWidth;
  int north = (at + plane - GridWidth) % plane, south = (at + GridWidth) % plane;
  double below = in[at], here = in[plane + at];
  for (int z = 1; z < GridDepth - 1; z++) {
    const double *level = in + z * plane;
    double above = level[plane + at];
    out[(z - 1) * plane + at] =
        below + above + level[west] + level[east] + level[north] + level[south] - 6 * here;
    below = here, here = above;
  }
}

void take_laplacian() {
  int rows = sms * 12, plane = rows * GridWidth;
  Input<double> in(plane * GridDepth, any_float);
  auto right = [&](auto &got, size_t i) {
    int x = i % GridWidth, y = i / GridWidth % rows, z = i / plane + 1;
    auto at = [&](int dx, int dy, int dz) {
      return in[(z + dz) * plane + (y + dy + rows) % rows * GridWidth +
                (x + dx + GridWidth) % GridWidth];
    };
    return got[i] == at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) +
                         at(0, 0, 1) - 6 * at(0, 0, 0);
  };
  RUN(laplacian, double, plane *(GridDepth - 2), right, rows / 4, dim3(GridWidth, 4), in.device,
      rows);
}

// A Fourier transform of 256 points in each block, by radix-2 steps in place.
constexpr int Points = 256;

KERNEL fourier(float2 *out, const float2 *in) {
  __shared__ float2 point[Points];
  int own = threadIdx.x, first = blockIdx.x * Points;
  for (int i = own; i < Points; i += Points / 2) point[__brev(i) >> 24] = in[first + i];
  for (int gap = 1; gap < Points; gap *= 2) {
    __syncthreads();
    int phase = own & (gap - 1), low = 2 * own - phase;
    float sine, cosine;
    __sincosf(-3.14159265f * phase / gap, &sine, &cosine);
    float2 a = point[low], b = point[low + gap];
    float2 turned = {b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
    point[low] = {a.x + turned.x, a.y + turned.y};
    point[low + gap] = {a.x - turned.x, a.y - turned.y};
  }
  __syncthreads();
  for (int i = own; i < Points; i += Points / 2) out[first + i] = point[i];
}

void transform() {
  int count = sms * 32 * Points;
  Input<float2> in(count, [](size_t) { return float2{draw_unit(), draw_unit()}; });
  float sine[Points], cosine[Points];
  for (int i = 0; i < Points; i++) sincosf(-2 * M_PI * i / Points, sine + i, cosine + i);
  auto right = [&](auto &got, size_t i) {
    if (i % 17) return true; // the definition is slow, so it checks a sample
    double real = 0, imaginary = 0;
    for (int j = 0; j < Points; j++) {
      float2 term = in[i - i % Points + j];
      int turn = i * j % Points;
      real += term.x * cosine[turn] - term.y * sine[turn];
      imaginary += term.x * sine[turn] + term.y * cosine[turn];
    }
    return agrees(got[i].x, real, 1e-3) && agrees(got[i].y, imaginary, 1e-3);
  };
  RUN(fourier, float2, count, right, count / Points, Points / 2, in.device);
}

// The first half of a step of k-means: each point finds its nearest centre.
constexpr int Features = 8, Centres = 16;
__constant__ float centres[Centres * Features];

__host__ __device__ int nearest(const float *points, int count, const float *centres, int choices) {
  float point[Features], least = 1e30f;
  for (int f = 0; f < Features; f++) point[f] = points[f * count];
  int best = 0;
  for (int c = 0; c < choices; c++) {
    float distance = 0;
    for (int f = 0; f < Features; f++) {
      float gap = point[f] - centres[c * Features + f];
      distance += gap * gap;
    }
    if (distance < least) least = distance, best = c;
  }
  return best;
}

KERNEL kmeans(int *out, const float *points, int count, int choices) {
  out[THREAD] = nearest(points + THREAD, count, centres, choices);
}

void assign_points() {
  int count = sms * 768;
  auto small_integer = [](size_t) { return float(draw() % 256); }; // so that nothing is rounded
  Input<float> points(count * Features, small_integer), chosen(Centres * Features, small_integer);
  cudaMemcpyToSymbol(centres, chosen.host.data(), sizeof centres);
  auto right = [&](auto &got, size_t i) {
    return got[i] == nearest(&points.host[i], count, chosen.host.data(), Centres);
  };
  RUN(kmeans, int, count, right, count / 256, 256, points.device, count, Centres);
}

// Fills half of a hash table, by linear probing.
KERNEL insert(unsigned *table, const unsigned *keys, unsigned slots) {
  unsigned key = keys[THREAD], slot = key % slots;
  while (atomicCAS(table + slot, 0, key)) slot = slot + 1 == slots ? 0 : slot + 1;
}

void fill_table() {
  unsigned count = sms * 2048, slots = 2 * count;
  Input<unsigned> keys(count, [](size_t) { return 1 + draw(); });
  auto right = [&](auto &got, size_t i) {
    if (i >= count) return i > count || std::count(got.begin(), got.end(), 0) == slots - count;
    unsigned slot = keys[i] % slots;
    for (unsigned tries = 0; tries < slots && got[slot] && got[slot] != keys[i]; tries++)
      slot = (slot + 1) % slots;
    return got[slot] == keys[i];
  };
  RUN(insert, unsigned, slots, right, count / 128, 128, keys.device, slots);
}

// One level of a breadth-first search, on a graph in which a few nodes have many edges.
KERNEL frontier(uint8_t *reached, const uint8_t *active, const int *start, const int *target) {
  if (!active[THREAD]) return;
  for (int edge = start[THREAD]; edge < start[THREAD + 1]; edge++) {
    int node = target[edge];
    if (!active[node]) reached[node] = 1;
  }
}

void advance_frontier() {
  int nodes = sms * 4096, edges = 0;
  Input<int> start(nodes + 1, [&](size_t) {
    int first = edges;
    edges += 1 + 64 / (2 + draw() % 64);
    return first;
  });
  Input<int> target(edges, [&](size_t) { return draw() % nodes; });
  Input<uint8_t> active(nodes, [](size_t) { return draw() % 4 == 0; });
  std::vector<uint8_t> expected(nodes);
  for (int node = 0; node < nodes; node++) {
    for (int edge = start[node]; active[node] && edge < start[node + 1]; edge++)
      expected[target[edge]] = !active[target[edge]];
  }
  auto right = [&](auto &got, size_t i) { return got[i] == expected[i]; };
  RUN(frontier, uint8_t, nodes, right, nodes / 512, 512, active.device, start.device,
      target.device);
}

// Legendre's polynomials, by their recurrence in FP64, with a division in each step.
__host__ __device__ double legendre_of(double x, int degree) {
  double before = 1, last = x;
  for (int n = 1; n < degree; n++) {
    double next = ((2 * n + 1) * x * last - n * before) / (n + 1);
    before = last, last = next;
  }
  return last;
}

KERNEL legendre(double *out, const double *x, int degree) {
  out[THREAD] = legendre_of(x[THREAD], degree);
}

void evaluate_polynomials() {
  int count = sms * 2048;
  Input<double> x(count, any_float);
  auto right = [&](auto &got, size_t i) { return agrees(got[i], legendre_of(x[i], 24), 1e-12); };
  RUN(legendre, double, count, right, count / 256, 256, x.device, 24);
}

// A stream cipher's block function: additions, rotations and exclusive ors.
__host__ __device__ inline void quarter_round(unsigned &a, unsigned &b, unsigned &c, unsigned &d) {
  a += b, d ^= a, d = d << 16 | d >> 16;
  c += d, b ^= c, b = b << 12 | b >> 20;
  a += b, d ^= a, d = d << 8 | d >> 24;
  c += d, b ^= c, b = b << 7 | b >> 25;
}

__host__ __device__ inline void key_stream(unsigned (&x)[16], const unsigned *key, unsigned block) {
  for (int i = 0; i < 16; i++) x[i] = key[i] + (i == 12 ? block : 0);
  for (int round = 0; round < 10; round++) {
    for (int i = 0; i < 4; i++) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
    for (int i = 0; i < 4; i++)
      quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
  }
}

KERNEL cipher(unsigned *out, const unsigned *key) {
  unsigned x[16];
  key_stream(x, key, THREAD);
  for (int i = 0; i < 16; i += 4)
    ((uint4 *)out)[4 * THREAD + i / 4] = {x[i], x[i + 1], x[i + 2], x[i + 3]};
}

void make_key_stream() {
  int blocks = sms * 2048;
  Input<unsigned> key(16, any_word);
  unsigned expected[16];
  auto right = [&](auto &got, size_t i) {
    if (i % 16 == 0) key_stream(expected, key.host.data(), i / 16);
    return got[i] == expected[i % 16];
  };
  RUN(cipher, unsigned, 16 * blocks, right, blocks / 128, 128, key.device);
}

// Attention's scores, Q times K transposed, for a head in each block: tensor cores fed from shared
// memory.
constexpr int Tokens = 64, HeadWidth = 64, HeadPitch = HeadWidth + 8;

KERNEL scores(float *out, const half *queries, const half *keys) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half q[Tokens][HeadPitch], k[Tokens][HeadPitch];
  for (int i = 8 * threadIdx.x; i < Tokens * HeadWidth; i += 8 * blockDim.x) {
    int from = blockIdx.x * Tokens * HeadWidth + i;
    *(uint4 *)&q[i / HeadWidth][i % HeadWidth] = *(const uint4 *)(queries + from);
    *(uint4 *)&k[i / HeadWidth][i % HeadWidth] = *(const uint4 *)(keys + from);
  }
  __syncthreads();
  int top = threadIdx.x / 32 * 16;
  for (int left = 0; left < Tokens; left += 16) {
    fragment<accumulator, 16, 16, 16, float> sum;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fill_fragment(sum, 0);
    for (int i = 0; i < HeadWidth; i += 16) {
      load_matrix_sync(a, &q[top][i], HeadPitch);
      load_matrix_sync(b, &k[left][i], HeadPitch);
      mma_sync(sum, a, b, sum);
    }
    store_matrix_sync(out + (blockIdx.x * Tokens + top) * Tokens + left, sum, Tokens,
                      mem_row_major);
  }
}

void score_heads() {
  int heads = sms * 6, size = heads * Tokens * HeadWidth;
  Input<half> queries(size, any_half), keys(size, any_half);
  auto right = [&](auto &got, size_t i) {
    if (i % 61) return true; // the host is slow with halves, so it checks a sample
    size_t query = i / Tokens, key = query - query % Tokens + i % Tokens;
    double sum = 0;
    for (int j = 0; j < HeadWidth; j++)
      sum += float(queries[query * HeadWidth + j]) * float(keys[key * HeadWidth + j]);
    return agrees(got[i], sum);
  };
  RUN(scores, float, heads *Tokens *Tokens, right, heads, 128, queries.device, keys.device);
}

// The edit distance between two words in each thread, with a row of the table in local memory.
constexpr int LongestWord = 32;

__host__ __device__ int edits(const uint8_t *a, const uint8_t *b, int length, int pitch) {
  int row[LongestWord + 1];
  for (int j = 0; j <= length; j++) row[j] = j;
  for (int i = 0; i < length; i++) {
    int diagonal = row[0]++;
    for (int j = 1; j <= length; j++) {
      int change = diagonal + (a[i * pitch] != b[(j - 1) * pitch]);
      int skip = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
      diagonal = row[j];
      row[j] = change < skip ? change : skip;
    }
  }
  return row[length];
}

KERNEL spelling(int *out, const uint8_t *a, const uint8_t *b, int length, int count) {
  out[THREAD] = edits(a + THREAD, b + THREAD, length, count);
}

void compare_words() {
  int count = sms * 512, length = 16;
  auto letter = [](size_t) { return 'a' + draw() % 4; };
  Input<uint8_t> a(count * length, letter), b(count * length, letter);
  auto right = [&](auto &got, size_t i) {
    return got[i] == edits(&a.host[i], &b.host[i], length, count);
  };
  RUN(spelling, int, count, right, count / 128, 128, a.device, b.device, length, count);
}

// Euclid's algorithm: integer division, and lanes that finish at different times.
__host__ __device__ unsigned divisor_of(unsigned a, unsigned b) {
  while (b) {
    unsigned rest = a % b;
    a = b, b = rest;
  }
  return a;
}

KERNEL euclid(unsigned *out, const unsigned *a, const unsigned *b) {
  out[THREAD] = divisor_of(a[THREAD], b[THREAD]);
}

void find_divisors() {
  int count = sms * 3072;
  Input<unsigned> a(count, any_word), b(count, any_word);
  auto right = [&](auto &got, size_t i) { return got[i] == divisor_of(a[i], b[i]); };
  RUN(euclid, unsigned, count, right, count / 96, 96, a.device, b.device);
}

// Sums rows of a large table, chosen at random. A block makes a sum.
constexpr int RowWidth = 64, BagRows = 12;

KERNEL embedding(float *out, const float *table, const int *rows, int bag) {
  float sum = 0;
  for (int i = 0; i < bag; i++) sum += table[rows[blockIdx.x * bag + i] * RowWidth + threadIdx.x];
  out[THREAD] = sum;
}

void look_up_rows() {
  int bags = sms * 48, table_rows = sms * 512;
  Input<float> table(table_rows * RowWidth, any_float);
  Input<int> rows(bags * BagRows, [&](size_t) { return draw() % table_rows; });
  auto right = [&](auto &got, size_t i) {
    float sum = 0;
    for (int j = 0; j < BagRows; j++)
      sum += table[rows[i / RowWidth * BagRows + j] * RowWidth + i % RowWidth];
    return got[i] == sum;
  };
  RUN(embedding, float, bags *RowWidth, right, bags, RowWidth, table.device, rows.device, BagRows);
}

// Each particle shares its charge between two cells. The particles are roughly in order.
KERNEL deposit(float *cells, const float *places) {
  float place = places[THREAD], part = place - floorf(place);
  atomicAdd(cells + (int)place, 1 - part);
  atomicAdd(cells + (int)place + 1, part);
}

void deposit_charge() {
  int count = sms * 4096, cells = count / 4 + 130;
  Input<float> places(count, [](size_t i) { return i / 4 + draw() % 2048 / 16.0f; });
  std::vector<float> expected(cells);
  for (float place : places.host) {
    expected[(int)place] += 1 - (place - floorf(place));
    expected[(int)place + 1] += place - floorf(place);
  }
  auto right = [&](auto &got, size_t i) { return got[i] == expected[i]; };
  RUN(deposit, float, cells, right, count / 256, 256, places.device);
}

int main(int argc, char **argv) {
  if (argc > 1) wanted = argv[1];
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  for (auto job : {blur,
                   particles,
                   gemv,
                   sort,
                   search,
                   compact,
                   grey,
                   normalise_rows,
                   price_options,
                   take_laplacian,
                   transform,
                   assign_points,
                   fill_table,
                   advance_frontier,
                   evaluate_polynomials,
                   make_key_stream,
                   score_heads,
                   compare_words,
                   find_divisors,
                   look_up_rows,
                   deposit_charge})
    job();
  return failures != 0;
}
