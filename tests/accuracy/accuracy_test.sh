#!/bin/sh
# Quick cases of the measured corpus, one or two for each mechanism. Each limit is a little above
# the mean error that the model has: lower it when the model gets better.
set -eu

check() {
  set=$1 limit=$2 cases=$3
  shift 3
  python3 -B "$SOURCE_DIR/tests/accuracy/accuracy.py" "$SIMT_SIM" "$set" --limit "$limit" --cases "^($cases)$" "$@"
}

check micro 0.7 'pipe-(ffma-ilp1-w16|ffma-ilp4-w16|imad-ilp4-w16|mufu-ilp1-w1|shfl-ilp1-w1)|mix-wide|loop-w1|barrier-w8|diverge-ways8|constant-spread8-w1|code-1k-g1-w1-x16|split-g1-b1024|shared-(chase-stride8|read128-stride1|store-stride1)|l1-read32-stride33|unit-match-any-k8-w1'
check micro 2.65 'chase-(line-224k|line-512k|cold-stride32)|request-words32|dram-read32-w1|l2-write-1sm|atomic-one-counter|scatter-partial-16bx4|launch-g13200-b32|waves-g133'
check micro 1.6 'shared-floats-(one-word-w1|own-word-w32|one-bank-w32)|pipe-dmma-m(8n8k4|16n8k8)-ilp4-w8|store-record-bytes|table-(add-1m|compare-one-word)|code-long-straight-g1'
check waits 2.1 'handover-.*|lock-g8|queue-add|search|sleep-1us|spin-on-clock|swap-sum' --exact
check apps 4.4 'transpose-padded-n2048|histogram-global-c64|compaction-ballot-p2'
