// Numbers the runs of equal keys in each tile, with CUB's block-wide load, flags, scan and store.
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

constexpr int THREADS = 256, ITEMS = 7;

struct Differs {
  __device__ bool operator()(int a, int b) const { return a != b; }
};

extern "C" __global__ void __launch_bounds__(THREADS) number_runs(const int *in, int *runs, int *totals) {
  using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Flags = cub::BlockDiscontinuity<int, THREADS>;
  using Scan = cub::BlockScan<int, THREADS>;
  using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Flags::TempStorage flags;
    Scan::TempStorage scan;
    Store::TempStorage store;
  } storage;
  int keys[ITEMS], heads[ITEMS], total, base = blockIdx.x * THREADS * ITEMS;
  Load(storage.load).Load(in + base, keys);
  __syncthreads();
  Flags(storage.flags).FlagHeads(heads, keys, Differs());
  __syncthreads();
  Scan(storage.scan).InclusiveSum(heads, heads, total);
  __syncthreads();
  Store(storage.store).Store(runs + base, heads);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}
