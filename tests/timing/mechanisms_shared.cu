// Shared memory. A latency is for an access whose address needs the one before, with one addition
// between. A cost is the SM's cycles for a warp's instruction, with 16 warps.
#include "accesses.h"
#include "measure.h"

constexpr int Steps = 32, Trips = 2, Warps = 16, Words = 8192;

SHARED_ACCESS(Read1, "ld.volatile.shared.u8 %0, [%1];");
SHARED_ACCESS(Read4, "ld.volatile.shared.u32 %0, [%1];");
SHARED_ACCESS(Read8, "ld.volatile.shared.v2.u32" READ_TWO);
SHARED_ACCESS(Read16, "ld.volatile.shared.v4.u32" READ_FOUR);
SHARED_ACCESS(ReadMatrices, "ldmatrix.sync.aligned.m8n8.x4.shared.b16" READ_FOUR);
SHARED_ACCESS(Write4, "st.volatile.shared.u32 [%1], %2;");
SHARED_ACCESS(Write8, "st.volatile.shared.v2.u32 [%1], {%2, %2};");
SHARED_ACCESS(Write16, "st.volatile.shared.v4.u32 [%1], {%2, %2, %2, %2};");
SHARED_ACCESS(WriteRead, "st.volatile.shared.u32 [%1], %2; ld.volatile.shared.u32 %0, [%1];");
SHARED_ACCESS(ReadShuffle, "ld.volatile.shared.u32 a, [%1]; shfl.sync.bfly.b32 %0, a, 1, 31, -1;");
SHARED_ACCESS(Add, "red.shared.add.u32 [%1], %2;");
SHARED_ACCESS(Increment, "red.shared.add.u32 [%1], 1;");
SHARED_ACCESS(AddAndRead, "atom.shared.add.u32 %0, [%1], %2;");
SHARED_ACCESS(Swap, "atom.shared.cas.b32 %0, [%1], %2, %2;");
SHARED_ACCESS(AddFloat, "atom.shared.add.f32 %0, [%1], %2;");

template <class Access, bool Chained> __global__ void accesses(Lanes lanes, unsigned zero) {
  __shared__ __align__(16) unsigned words[Words];
  for (int i = threadIdx.x; i < Words; i += blockDim.x) words[i] = 0;
  unsigned address = __cvta_generic_to_shared(words) + lanes.offset[threadIdx.x % 32], all = 0;
  if (!Chained) address += threadIdx.x / 32 * 1024;
  time_trips(Trips, [&] {
    UNROLLED for (int step = 0; step < Steps; step++) {
      if (Chained)
        address += Access::at(address, zero);
      else
        all ^= Access::at(address + step * 128, zero);
    }
    address += zero;
  });
  keep(all + address);
}

template <class Access> double latency(Lanes lanes) {
  accesses<Access, true><<<1, 32>>>(lanes, 0);
  return cycles() / (Trips * Steps);
}

template <class Access> double cost(Lanes lanes, int warps = Warps) {
  accesses<Access, false><<<1, 32 * warps>>>(lanes, 0);
  return cycles() / (Trips * Steps * warps);
}

template <class Access> void both(const std::string &name, Lanes lanes) {
  FIGURE(name + "_latency", latency<Access>(lanes));
  FIGURE(name + "_cost", cost<Access>(lanes));
}

template <class Read, class Write> void width(int bytes) {
  std::string load = "load_"s + bytes, store = "store_"s + bytes;
  both<Read>(load, lanes_apart(bytes));
  both<Read>(load + "_broadcast", lanes_apart(0));
  FIGURE(load + "_one_warp", cost<Read>(lanes_apart(bytes), 1));
  FIGURE(load + "_two_addresses_cost",
         cost<Read>(lanes_at([=](unsigned lane) { return lane / 16 * bytes; })));
  FIGURE(load + "_neighbours_share_cost",
         cost<Read>(lanes_at([=](unsigned lane) { return lane / 2 * bytes; })));
  FIGURE(load + "_halves_alike_cost",
         cost<Read>(lanes_at([=](unsigned lane) { return lane % 16 * bytes; })));
  FIGURE(load + "_quarters_alike_cost",
         cost<Read>(lanes_at([=](unsigned lane) { return lane % 8 * bytes; })));
  FIGURE(store + "_cost", cost<Write>(lanes_apart(bytes)));
  FIGURE(store + "_one_warp", cost<Write>(lanes_apart(bytes), 1));
}

void measure() {
  Lanes apart = lanes_apart(4), same = lanes_apart(0);
  both<Read1>("load_1", lanes_apart(1));
  width<Read4, Write4>(4);
  width<Read8, Write8>(8);
  width<Read16, Write16>(16);
  for (int ways : {2, 4, 8, 32}) {
    both<Read4>("load_conflicts_"s + ways, lanes_apart(4 * ways));
    FIGURE("store_conflicts_"s + ways + "_cost", cost<Write4>(lanes_apart(4 * ways)));
  }
  both<ReadMatrices>("ldmatrix_4", lanes_apart(16));
  both<WriteRead>("store_and_load", apart);
  both<ReadShuffle>("load_and_shuffle", apart);

  FIGURE("atomic_add_cost", cost<Add>(apart));
  FIGURE("atomic_add_same_word_cost", cost<Add>(same));
  FIGURE("atomic_add_same_bank_cost", cost<Add>(lanes_apart(128)));
  FIGURE("atomic_increment_cost", cost<Increment>(apart));
  FIGURE("atomic_increment_same_word_cost", cost<Increment>(same));
  FIGURE("atomic_increment_same_bank_cost", cost<Increment>(lanes_apart(128)));
  both<AddAndRead>("atomic_fetch_add", apart);
  both<AddAndRead>("atomic_fetch_add_same_word", same);
  both<Swap>("atomic_cas", apart);
  both<AddFloat>("atomic_fp32_add", apart);
  FIGURE("atomic_fp32_add_same_word_latency", latency<AddFloat>(same));
}
