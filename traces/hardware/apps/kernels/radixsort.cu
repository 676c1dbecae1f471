// Sorts tiles of 1,024 keys by some of their bits, with CUB's block-wide radix sort.
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>

constexpr int THREADS = 128, ITEMS = 8;

extern "C" __global__ void __launch_bounds__(THREADS)
    radix_tiles(const unsigned *in, unsigned *out, int first_bit, int end_bit) {
  using Load = cub::BlockLoad<unsigned, THREADS, ITEMS, cub::BLOCK_LOAD_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<unsigned, THREADS, ITEMS>;
  __shared__ union {
    Load::TempStorage load;
    Sort::TempStorage sort;
  } storage;
  unsigned keys[ITEMS];
  int base = blockIdx.x * THREADS * ITEMS;
  Load(storage.load).Load(in + base, keys);
  __syncthreads();
  Sort(storage.sort).SortBlockedToStriped(keys, first_bit, end_bit);
  cub::StoreDirectStriped<THREADS>(threadIdx.x, out + base, keys);
}
