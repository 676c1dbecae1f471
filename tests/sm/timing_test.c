/* Timing against arithmetic, on the teaching GPU: FP32 takes 4 cycles, shared memory and L1 20, L2
 * 100 and DRAM 400, and DRAM moves a sector a cycle. */
#include "config/clocks.h"
#include "support/simulate.h"

static uint64_t cycles(const char *settings, const char *trace) {
  return simulate("teaching", settings, trace)->result.cycles;
}

static const struct counters *counters(const char *settings, const char *trace) {
  return &simulate_kernel("teaching", settings, trace)->counters;
}

START_TEST(each_level_has_its_latency) {
  ck_assert_uint_eq(cycles("", "kernel k\nld.global r0, [0]\n"), 400);
  ck_assert_uint_eq(cycles("", "kernel k\nrepeat 3\nld.global r0, [0], r0\nend\n"), 400 + 2 * 20);
  ck_assert_uint_eq(cycles("", "kernel k\nrepeat 3\nld.global.cg r0, [0], r0\nend\n"),
                    400 + 2 * 100);
  ck_assert_uint_eq(cycles("", "kernel k\nshared 4\nrepeat 3\nld.shared r0, [0], r0\nend\n"),
                    3 * 20);
}
END_TEST

START_TEST(l2_outlasts_a_kernel_and_l1_does_not) {
  const char *trace = "kernel a\nld.global r0, [0]\nkernel b\nld.global r0, [0]\n";
  ck_assert_uint_eq(cycles("", trace), 400 + 100);
  ck_assert_uint_eq(cycles("gpu.launch_cycles=50", trace), 50 + 400 + 50 + 100);
}
END_TEST

START_TEST(misses_to_one_sector_merge) {
  const char *trace = "kernel k\nblock 256\nld.global r0, [0]\n";
  ck_assert_uint_eq(cycles("", trace), 400);
  ck_assert_uint_eq(counters("", trace)->l1.load_hits, 7);
  ck_assert_uint_eq(counters("", trace)->l2.read_sectors, 1);
  const char *two_sms = "kernel k\ngrid 2\nld.global r0, [0]\n";
  ck_assert_uint_eq(cycles("gpu.sms=2", two_sms), 400);
  ck_assert_uint_eq(counters("gpu.sms=2", two_sms)->dram.read_sectors, 1);
}
END_TEST

START_TEST(a_kernel_waits_for_its_last_store) {
  ck_assert_uint_eq(cycles("", "kernel k\nst.global [0], r0\n"), 100);
}
END_TEST

START_TEST(a_result_is_not_overwritten_early) {
  ck_assert_uint_eq(cycles("", "kernel k\nld.global r0, [0]\nmov r0, 1\n"), 400 + 4);
  ck_assert_uint_eq(cycles("", "kernel k\nld.global.b64 r0, [0]\nfadd r2, r1, r1\n"), 400 + 4);
  const char *trace = "kernel k\nshared 4\nst.shared [0], r0\nmov r0, 1\n";
  ck_assert_uint_eq(cycles("lsu.read_latency=10", trace), 10 + 4);
}
END_TEST

START_TEST(dram_bounds_a_stream) {
  const char *trace =
      "kernel k\nblock 1024\nunroll i in 32\nld.global r[i], [4 * (tid + 1024 * i)]\nend\n";
  ck_assert_uint_eq(cycles("", trace), 4 * (32 * 32 - 1) + 400);
}
END_TEST

START_TEST(a_full_miss_table_pushes_back) {
  const char *trace = "kernel k\nunroll i in 20\nld.global r[i], [128 * i]\nend\n";
  /* An entry is free again as its reply enters L1, 20 cycles before the load is done. */
  ck_assert_uint_eq(cycles("l1.max_reads=1", trace), 20 * 380 + 20);
  ck_assert_uint_gt(counters("l1.max_reads=1", trace)->stalls[STALL_LG_THROTTLE], 10 * 370);
}
END_TEST

START_TEST(l2_writes_back_and_completes_partial_sectors) {
  const char *settings = "l2.size=2KiB l1.size=0";
  const struct counters *whole =
      counters(settings, "kernel k\nfor i in 20\nst.global [128 * i + 4 * lane], r0\nend\n");
  ck_assert_uint_eq(whole->dram.write_sectors, (20 - 16) * 4);
  ck_assert_uint_eq(whole->dram.read_sectors, 0);
  const struct counters *partial =
      counters(settings, "kernel k\nfor i in 20\nst.global [128 * i], r0\nend\n");
  ck_assert_uint_eq(partial->dram.write_sectors, 20 - 16);
  ck_assert_uint_eq(partial->dram.read_sectors, 20 - 16);
}
END_TEST

START_TEST(the_far_half_costs_the_link_once) {
  const char *settings = "l2.slices=2 l2.partitions=2 l2.link_latency=50";
  /* Addresses are hashed, but of 256 pieces in a row exactly half are far. */
  const char *trace = "kernel k\nfor i in 512\nld.global.cg r0, [256 * (i % 256)], r0\nend\n";
  ck_assert_uint_eq(cycles(settings, trace), 128 * 400 + 128 * 450 + 256 * 100);
}
END_TEST

START_TEST(atomics_on_one_word_take_turns) {
  ck_assert_uint_eq(cycles("l2.atomic_interval=50", "kernel k\nred.global [0], r0\n"),
                    31 * 50 + 100);
}
END_TEST

START_TEST(a_barrier_waits_for_the_slowest_but_not_for_the_ended) {
  const char *slow = "kernel k\nblock 64\nif warp == 0\nrepeat 10\nfadd r0, r0, "
                     "r0\nend\nend\nbar\nfadd r1, r1, r1\n";
  /* The tenth add issues at 36 and the barrier at 37; the two warps go on at 38 and 39. */
  ck_assert_uint_eq(cycles("", slow), 39 + 4);
  ck_assert_uint_eq(cycles("", "kernel k\nblock 96\nif warp == 1\nbar\nbar\nend\n"), 2);
}
END_TEST

START_TEST(block_policies_choose_the_sm) {
  const char *trace = "kernel k\ngrid 4\nfadd r0, r0, r0\n";
  ck_assert_uint_eq(simulate_kernel("teaching", "gpu.sms=4", trace)->sms_used, 4);
  ck_assert_uint_eq(
      simulate_kernel("teaching", "gpu.sms=4 gpu.block_policy=fill_first", trace)->sms_used, 1);
  const char *uneven = "kernel k\ngrid 3\nrepeat bid == 1 ? 1 : 100\nfadd r0, r0, r0\nend\n";
  ck_assert_uint_lt(cycles("sm.max_blocks=2", uneven), 410);
  ck_assert_uint_eq(cycles("sm.max_blocks=2 gpu.block_policy=refill_when_empty", uneven), 800);
  ck_assert_uint_eq(cycles("gpu.blocks_per_sm_cap=1 gpu.block_turnaround=10", uneven),
                    804 + 2 * 10);
}
END_TEST

START_TEST(a_stall_names_its_producer) {
  const struct kernel_result *kernel =
      simulate_kernel("teaching", "", "kernel k\nld.global r0, [0]\nmov r1, 1\nfadd r2, r1, r0\n");
  ck_assert_uint_eq(kernel->instructions[2].producer, 0);
  ck_assert_uint_eq(kernel->instructions[2].stalls[STALL_LONG_SCOREBOARD], 400 - 2);
}
END_TEST

/* One scheduler issues the two warps' stores a cycle apart. */
START_TEST(held_stores_take_in_other_warps_only_for_a_while) {
  const char *flag = "kernel k\nblock 64\nst.global [0], r0\n";
  const char *held = "sm.schedulers=1 l1.write_buffer=4 l1.write_hold=50 l1.write_sharing=";
  ck_assert_uint_eq(counters(until_test_ends(format_text("%s1", held)), flag)->l2.write_sectors, 2);
  ck_assert_uint_eq(counters(until_test_ends(format_text("%s9", held)), flag)->l2.write_sectors, 1);
}
END_TEST

START_TEST(bytes_of_the_same_words_merge) {
  const char *trace = "kernel k\nunroll i in 4\nst.global.b8 [4 * lane + i], r0\nend\n";
  ck_assert_uint_eq(counters("", trace)->l2.write_sectors, 4 * 4);
  ck_assert_uint_eq(counters("l1.write_buffer=4 l1.write_hold=50", trace)->l2.write_sectors, 4);
}
END_TEST

/* DRAM keeps its own time, so at half the clock a load takes fewer cycles. */
START_TEST(only_kernels_with_tensor_work_run_at_the_tensor_clock) {
  const char *trace = "kernel with\nmma r0, r4, r8, r0\nkernel without\nfadd r0, r0, r0\n"
                      "kernel loading\nld.global r20, [0]\nmma r0, r4, r8, r0\n";
  const struct result *full = &simulate("h100", "gpu.tensor_clock=0", trace)->result;
  const struct result *half = &simulate("h100", "gpu.tensor_clock=990", trace)->result;
  const struct kernel_result *kernels = half->kernels.items;
  ck_assert_double_eq_tol(kernels[0].microseconds, (double)kernels[0].cycles / 990, 1e-9);
  ck_assert_double_eq_tol(kernels[1].microseconds, (double)kernels[1].cycles / 1980, 1e-9);
  ck_assert_uint_eq(half->slowed_cycles, kernels[0].cycles + kernels[2].cycles);
  ck_assert_uint_eq(full->slowed_cycles, 0);
  ck_assert_uint_lt(kernels[2].cycles, full->kernels.items[2].cycles);
}
END_TEST

START_TEST(busy_warp_group_pipes_lower_the_clock_further) {
  const struct config config = {.gpu = {.sms = 2, .clock = 2000, .tensor_clock = 1000},
                                .sm.schedulers = 4,
                                .warpgroup = {.clock = 500, .pass_cycles = 2}};
  /* 1000 cycles at each clock: 4000 passes of 2 cycles keep 8 pipes busy for that long. */
  ck_assert_double_eq_tol(microseconds_of(&config, 3000, 2000, 4000), 0.5 + 1 + 2, 1e-9);
}
END_TEST

TEST_MAIN("timing", busy_warp_group_pipes_lower_the_clock_further,
          held_stores_take_in_other_warps_only_for_a_while, bytes_of_the_same_words_merge,
          only_kernels_with_tensor_work_run_at_the_tensor_clock, each_level_has_its_latency,
          l2_outlasts_a_kernel_and_l1_does_not, misses_to_one_sector_merge,
          a_kernel_waits_for_its_last_store, a_result_is_not_overwritten_early,
          dram_bounds_a_stream, a_full_miss_table_pushes_back,
          l2_writes_back_and_completes_partial_sectors, the_far_half_costs_the_link_once,
          atomics_on_one_word_take_turns, a_barrier_waits_for_the_slowest_but_not_for_the_ended,
          block_policies_choose_the_sm, a_stall_names_its_producer)
