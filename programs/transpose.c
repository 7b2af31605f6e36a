// Runs transpose.s, and checks it against C.
#include "programs/host.h"

static void reference(const float *in, float *out, size_t n) {
  for (size_t row = 0; row < n; row++)
    for (size_t column = 0; column < n; column++) out[column * n + row] = in[row * n + column];
}

int main(int argc, char **argv) {
  static const struct {
    const char *kernel, *title;
  } versions[] = {{"conflicting", "transpose with bank conflicts"},
                  {"padded", "transpose without bank conflicts"}};
  uint32_t n = host_start(argc, argv, 256, 8192);
  size_t count = (size_t)n * n;
  size_t bytes = count * sizeof(float);
  float *in = random_floats(count);
  float *out = zeros(bytes);
  void *device_in = to_device(in, bytes);
  reference(in, out, n);

  for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
    void *device_out = to_device(zeros(bytes), bytes);
    launch(versions[i].kernel, cover(n, n, (heddle_dim3){32, 32, 1}), (heddle_dim3){32, 8, 1},
           (void *[]){&device_in, &device_out, &n, NULL});
    check(versions[i].title, device_out, out, count);
  }
  return host_finish();
}
