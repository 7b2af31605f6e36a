// Runs mirror.s on the model, checks it against C, and prints all that the runtime asked of the
// device, for a test bench to ask of the hardware in turn. Usage: record_launch CONFIG > FILE
//
//   set NUMBER VALUE    writes a register     store ADDRESS BYTES    writes memory
//   get NUMBER VALUE    must read this        load ADDRESS BYTES     must read this
//   wait                until the launch ends
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "harness/driver/gpu.h"

// A block ends within a warp, and y within a sector.
enum { BLOCKS = 2, BLOCK = 37, THREADS = BLOCKS * BLOCK };

static struct device model;

static void print_bytes(const char *verb, uint64_t address, const uint8_t *bytes, size_t size) {
  enum { LINE_BYTES = 256 }; // Verilator's $fscanf overflows on long words
  for (size_t i = 0; i < size; i++) {
    if (i % LINE_BYTES == 0) printf("%s %zx ", verb, address + i);
    printf("%02x%s", bytes[i], (i + 1) % LINE_BYTES == 0 || i + 1 == size ? "\n" : "");
  }
}

static bool write_registers(struct device *device, uint32_t first, const uint32_t *values,
                            size_t count, struct diagnostic *why) {
  for (uint32_t i = 0; i < count; i++) printf("set %x %x\n", first + i, values[i]);
  return model.write_registers(device, first, values, count, why);
}

static bool write_memory(struct device *device, uint64_t address, const void *bytes, size_t size,
                         struct diagnostic *why) {
  print_bytes("store", address, bytes, size);
  return model.write_memory(device, address, bytes, size, why);
}

static bool read_memory(struct device *device, uint64_t address, void *bytes, size_t size,
                        struct diagnostic *why) {
  if (!model.read_memory(device, address, bytes, size, why)) return false;
  print_bytes("load", address, bytes, size);
  return true;
}

static bool run(struct device *device, uint64_t cycles, uint32_t *running, struct diagnostic *why) {
  if (!model.run(device, cycles, running, why)) return false;
  if (!*running)
    printf("wait\nget %x %x\nget %x %x\n", ISA_HOST_FAULT, ISA_FAULT_NONE, ISA_HOST_BLOCKS_DONE,
           BLOCKS);
  return true;
}

static heddle_status start_recording(heddle_gpu *gpu) {
  TRY(gpu_ready(gpu));
  model = *gpu->device;
  gpu->device->write_registers = write_registers;
  gpu->device->write_memory = write_memory;
  gpu->device->read_memory = read_memory;
  gpu->device->run = run;
  return HEDDLE_OK;
}

struct data {
  float x[THREADS];
  uint32_t halvings, untouched[3];
  float y[THREADS];
  uint32_t also_untouched[8];
};

static void mirror(struct data *data, float a) {
  for (int i = 0; i < THREADS; i++) {
    int thread = i % BLOCK;
    float other = data->x[i - thread + BLOCK - 1 - thread];
    float value = fmaf(other, other, a);
    for (int round = 0; round == 0 || round < thread % 4; round++) {
      bool larger = value > data->x[i];
      value = larger ? value * 0.5F : fmaf(value, data->x[i], a);
      data->halvings += larger && thread % 4 != 0 && thread < 8;
    }
    data->y[i] = value;
  }
}

static heddle_status launch(heddle_gpu *gpu, struct data *data, float a) {
  heddle_module *module;
  heddle_kernel *kernel;
  struct data *device;
  TRY(heddle_load(gpu, "tests/soc/mirror.s", &module));
  TRY(heddle_find_kernel(module, "mirror", &kernel));
  TRY(heddle_allocate(gpu, (void **)&device, sizeof *device));
  TRY(heddle_copy_to_device(gpu, device, data, sizeof *data));
  void *arguments[] = {&(float *){device->x}, &(float *){device->y},
                       &(uint32_t *){&device->halvings}, &a};
  TRY(heddle_launch(kernel, (heddle_dim3){BLOCKS, 1, 1}, (heddle_dim3){BLOCK, 1, 1}, 0, arguments,
                    4));
  return heddle_copy_to_host(gpu, data, device, sizeof *data);
}

int main(int count, char **words) {
  const float a = 0.3F;
  struct data found;
  memset(&found, 0x5a, sizeof found);
  for (int i = 0; i < THREADS; i++) found.x[i] = (float)(i * 29 % 53) / 17.0F - 0.7F;
  struct data wanted = found;
  mirror(&wanted, a);

  heddle_gpu *gpu = NULL;
  const char *options[] = {"device", "model", "config", count > 1 ? words[1] : NULL, NULL};
  bool ran = !heddle_open(&gpu, options) && !start_recording(gpu) && !launch(gpu, &found, a);
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): every bit must agree
  bool right = ran && memcmp(&found, &wanted, sizeof found) == 0;
  if (!right) (void)fprintf(stderr, "%s\n", ran ? "the model and C disagree" : heddle_error());
  heddle_close(gpu);
  return !right;
}
