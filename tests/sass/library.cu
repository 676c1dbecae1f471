#include "common.cuh"
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#define COLLECTIVE(name, ...)                                                                      \
  __shared__ __VA_ARGS__::TempStorage name##_storage;                                              \
  __VA_ARGS__ name(name##_storage)
KERNEL(cub_scans) {
  COLLECTIVE(load, cub::BlockLoad<uint32_t, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>);
  COLLECTIVE(scan, cub::BlockScan<uint32_t, 128>);
  COLLECTIVE(warp_scans, cub::BlockScan<uint64_t, 128, cub::BLOCK_SCAN_WARP_SCANS>);
  COLLECTIVE(reduce, cub::BlockReduce<float, 128>);
  COLLECTIVE(histogram, cub::BlockHistogram<uint32_t, 128, 4, 128>);
  __shared__ cub::WarpReduce<int>::TempStorage warps[4];
  __shared__ uint32_t bins[128];
  uint32_t items[4];
  uint64_t wide;
  load.Load(t.in, items, 500, 1);
  scan.ExclusiveSum(items, items);
  warp_scans.InclusiveSum(t.wide(0), wide);
  float sum = reduce.Sum(t.real(1), 100);
  int segment =
      cub::WarpReduce<int>(warps[threadIdx.x / 32]).HeadSegmentedSum(t.word(2), t.lane % 5 == 0);
  t.put(items[0], items[3], wide, threadIdx.x ? 0 : sum, t.lane % 5 ? 0 : segment);
  for (uint32_t &item : items) item %= 128;
  histogram.Histogram(items, bins);
  __syncthreads();
  t.put(bins[threadIdx.x]);
}
KERNEL(cub_sorts) {
  COLLECTIVE(radix, cub::BlockRadixSort<float, 128, 2, uint16_t>);
  COLLECTIVE(merge, cub::BlockMergeSort<int64_t, 128, 2>);
  float keys[] = {t.real(0), t.real(1)};
  uint16_t values[] = {(uint16_t)t.id, 999};
  int64_t wide[] = {(int64_t)t.wide(0), (int64_t)t.wide(1)};
  radix.SortDescending(keys, values);
  merge.Sort(wide, [](int64_t a, int64_t b) { return a < b; });
  t.put(keys[0], keys[1], values[0], values[1], wide[0], wide[1]);
}
