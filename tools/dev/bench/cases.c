/* What the benchmark compares. docs/reference/performance.md says how to add a case. */
#include "tools/dev/bench/bench.h"

/* clang-format off */

#define WORKLOADS "alu calls indirect large sort stores"
#define GUEST(arch) " \"$BUILD/guest-tests/workloads/" arch "/$WORKLOAD.elf\""
#define PMUSIM "\"$BUILD/pmusim\" "
#define QEMU " -nic none -nodefaults -display none -serial stdio -no-reboot "

/* What a workload prints only if it did all of its work, and each of its checks passed. */
#define FINISHED "ok 1 - [a-z]+: [0-9]+ rounds gave the right result.*\n1\\.\\."
#define COUNTED  "\nok [0-9] - instructions were counted.*\nok [0-9] - there were fewer"
#define SAMPLED  COUNTED ".*\nok [0-9] - each period gave one sample"
#define TRACED   "ok 1 - the last [0-9]+ branches were traced.*" COUNTED

/* `arguments` are the guest's: see guest-tests/workloads/workload.h. */
#define RUN(arch, options, arguments) \
    PMUSIM "run --strict " options " --append '" arguments "'" GUEST(arch)
#define P6(options, arguments)    RUN("x86", "-m p6 " options, arguments)
#define CORE2(options, arguments) RUN("x86", "-m core2 " options, arguments)

#define RECORD "--record \"$SCRATCH/trace\""
#define REVERSE_STEP(part) "\"$SOURCE/tools/dev/bench/reverse_step.sh\" \"$BUILD\" " part GUEST("x86")

/* Its exit device gives status 1 for the guest's 0. */
#define QEMU_X86(options, arguments) \
    "qemu-system-i386" QEMU options " -cpu pentium3 " \
    "-device isa-debug-exit,iobase=0xf4,iosize=4 -append '" arguments "' -kernel" GUEST("x86")
#define QEMU_MIPS(options) \
    "qemu-system-mips" QEMU options " -semihosting -M malta -cpu 34Kf -kernel" GUEST("mips")
#define QEMU_ARM(options) \
    "qemu-system-arm" QEMU options " -semihosting -M vexpress-a9 " \
    "-audiodev none,id=a -global pl041.audiodev=a -kernel" GUEST("arm")
/* These two count instructions and no branches, so a workload's check of the counts fails there. */
#define QEMU_AARCH64(options) \
    "qemu-system-aarch64" QEMU options " -semihosting -M virt,gic-version=3 -cpu neoverse-n1 -kernel" GUEST("aarch64")
#define N1(options, arguments) RUN("aarch64", options, arguments)
#define QEMU_RISCV(options) "qemu-system-riscv64" QEMU options " -M virt -bios none -kernel" GUEST("riscv64")
#define RV64(options, arguments) RUN("riscv64", options, arguments)
#define ICOUNT "-icount shift=0"

#define PARALLEL(cpus, busy) {RUN("x86", "--cpus " cpus, "busy=" busy), .proof = SHARED_OUT}
#define SHARED_OUT "rounds=4096 sum=23141e82"

#define GNU_SIMULATOR "\"${BFIN}run\" --environment operating --model bf537" GUEST("bfin") " scale=0.02"
#define LINUX(what) "\"$SOURCE/tools/dev/bench/linux.sh\" \"$BUILD\" " what
#define FOREIGN_LINUX(arch, what) "\"$SOURCE/tools/dev/bench/foreign_linux.sh\" \"$BUILD\" " arch " " what
#define ARM64_LINUX(what) FOREIGN_LINUX("aarch64", what)
#define RISCV_LINUX(what) FOREIGN_LINUX("riscv64", what)
#define PAGE(arguments) "\"$SOURCE/tools/dev/bench/page.sh\" \"$BUILD\" " arguments
#define BOOTED "reboot: Power down"

#define PROGRAMS "gzip sqlite3 python3"
#define MORE_PROGRAMS PROGRAMS " xz cc1"
#define WORKING_SETS "matrix-int matrix-double hash-table"
#define VECTORS "vector-matrix vector-bodies vector-bytes"
#define PROGRAM(how) "\"$SOURCE/tools/dev/bench/programs.sh\" \"$BUILD\" " how
#define WHOLE(how, shown) {PROGRAM(how), .proof = shown "the right result", .prepare = PROGRAM("prepare")}
#define COUNTING(options) WHOLE("exec --stats /dev/stderr " options, "\"instructions\": [1-9].*")
#define CACHEGRIND(options) WHOLE("valgrind --tool=cachegrind --cachegrind-out-file=out " options, "I +refs: +[1-9].*")
#define MODELLED "fetch_misses,load_misses,store_misses,l2_fetch_misses,l2_load_misses,l2_store_misses,mispredicts"
#define AFTER_BOOT(how) \
    {PROGRAM(how), .proof = "microseconds=.*the right result", .prepare = PROGRAM("prepare qemu"), .times_itself = true}

const char *const bench_versions[] = {"qemu-system-i386 --version", "/usr/bin/valgrind --version", NULL};

const struct bench_case bench_cases[] = {
    {"x86", "counting, with QEMU's `-icount shift=0`", WORKLOADS,
     .subject = {P6("", ""), .proof = COUNTED},
     .baseline = {QEMU_X86(ICOUNT, ""), .proof = FINISHED, .status = 1},
     .target = {.speed = 2, .memory = 1}},
    {"x86-paging", "the same, with paging on", WORKLOADS,
     .subject = {P6("", "paging=1"), .proof = COUNTED},
     .baseline = {QEMU_X86(ICOUNT, "paging=1"), .proof = FINISHED, .status = 1},
     .target = {.speed = 2, .memory = 1}},
    {"x87", "counting in x87 code, with QEMU's `-icount shift=0`", "x87",
     .subject = {P6("", ""), .proof = COUNTED},
     .baseline = {QEMU_X86(ICOUNT, ""), .proof = FINISHED, .status = 1},
     .target = {.speed = 1}},
    {"icelake", "counting, with QEMU's `-icount shift=0`", WORKLOADS,
     .subject = {RUN("x86", "-m icelake", ""), .proof = COUNTED},
     .baseline = {QEMU_X86(ICOUNT, ""), .proof = FINISHED, .status = 1},
     .target = {.speed = 2, .memory = 1}},
    {"zen4", "counting, with QEMU's `-icount shift=0`", WORKLOADS,
     .subject = {RUN("x86", "-m zen4", ""), .proof = COUNTED},
     .baseline = {QEMU_X86(ICOUNT, ""), .proof = FINISHED, .status = 1},
     .target = {.speed = 2, .memory = 1}},
    {"mips", "counting, with QEMU's `-icount shift=0`", WORKLOADS,
     .subject = {RUN("mips", "", ""), .proof = COUNTED},
     .baseline = {QEMU_MIPS(ICOUNT), .proof = FINISHED},
     .target = {.speed = 2, .memory = 1}},
    {"aarch64", "counting, with QEMU's `-icount shift=0`", WORKLOADS,
     .subject = {N1("", ""), .proof = COUNTED},
     .baseline = {QEMU_AARCH64(ICOUNT), .proof = FINISHED, .status = 1},
     .target = {.speed = 2, .memory = 1}},
    {"aarch64-boot", "booting Linux, with plain QEMU", "off",
     .subject = {ARM64_LINUX("pmusim"), .proof = BOOTED, .prepare = ARM64_LINUX("prepare")},
     .baseline = {ARM64_LINUX("qemu"), .proof = BOOTED, .prepare = ARM64_LINUX("prepare")},
     .target = {.speed = 1.3, .memory = 1}},
    {"aarch64-sampling", "a sample every 10,000 instructions, with counting", WORKLOADS,
     .subject = {N1("", "period=10000"), .proof = SAMPLED},
     .baseline = {N1("", ""), .proof = COUNTED},
     .target = {.time = 1.05}},
    {"aarch64-cache", "counting cache misses, with counting branches", WORKLOADS,
     .subject = {N1("", "misses=1 scale=0.1"), .proof = COUNTED " misses"},
     .baseline = {N1("", "scale=0.1"), .proof = COUNTED},
     .target = {.time = 2}},
    {"aarch64-verify", "`--verify`, with counting", WORKLOADS,
     .subject = {N1("--verify", "scale=0.1"), .proof = COUNTED ".*\nverify: passed"},
     .baseline = {N1("", "scale=0.1"), .proof = COUNTED},
     .target = {.time = 6}},
    {"arm", "counting, with QEMU's `-icount shift=0`", WORKLOADS,
     .subject = {RUN("arm", "", ""), .proof = COUNTED},
     .baseline = {QEMU_ARM(ICOUNT), .proof = FINISHED},
     .target = {.speed = 2, .memory = 1}},
    {"riscv", "counting, with QEMU's `-icount shift=0`", WORKLOADS,
     .subject = {RV64("", ""), .proof = COUNTED},
     .baseline = {QEMU_RISCV(ICOUNT), .proof = FINISHED, .status = 1},
     .target = {.speed = 2, .memory = 1}},
    {"riscv-boot", "booting Linux under OpenSBI, with plain QEMU", "off",
     .subject = {RISCV_LINUX("pmusim"), .proof = BOOTED, .prepare = RISCV_LINUX("prepare")},
     .baseline = {RISCV_LINUX("qemu"), .proof = BOOTED, .prepare = RISCV_LINUX("prepare")},
     .target = {.speed = 1.3, .memory = 1}},
    {"riscv-sampling", "a sample every 10,000 instructions, with counting", WORKLOADS,
     .subject = {RV64("", "period=10000"), .proof = SAMPLED},
     .baseline = {RV64("", ""), .proof = COUNTED},
     .target = {.time = 1.05}},
    {"riscv-cache", "counting cache misses, with counting branches", WORKLOADS,
     .subject = {RV64("", "misses=1 scale=0.1"), .proof = COUNTED " misses"},
     .baseline = {RV64("", "scale=0.1"), .proof = COUNTED},
     .target = {.time = 2}},
    {"riscv-verify", "`--verify`, with counting", WORKLOADS,
     .subject = {RV64("--verify", "scale=0.1"), .proof = COUNTED ".*\nverify: passed"},
     .baseline = {RV64("", "scale=0.1"), .proof = COUNTED},
     .target = {.time = 6}},
    {"cpus", "four busy CPUs, with one", "parallel",
     .subject = PARALLEL("4", "4"), .baseline = PARALLEL("1", "1"), .target = {.speed = 0.85}},
    {"cpus-qemu", "four busy CPUs, with QEMU's `-icount shift=0 -smp 4`", "parallel",
     .subject = PARALLEL("4", "4"),
     .baseline = {QEMU_X86(ICOUNT " -smp 4", ""), .proof = SHARED_OUT, .status = 1},
     .target = {.speed = 2}},
    {"cpus-idle", "one busy CPU and 63 halted ones, with one alone", "parallel",
     .subject = PARALLEL("64", "1"), .baseline = PARALLEL("1", "1"),
     .target = {.time = 1.1, .peak_mb = 64 * 30}},
    {"x86-plain", "counting, with plain QEMU, which counts nothing", WORKLOADS,
     .subject = {P6("", ""), .proof = COUNTED},
     .baseline = {QEMU_X86("", ""), .proof = FINISHED, .status = 1},
     .target = {.speed = 1.3, .memory = 1}},
    {"x86-paging-plain", "the same, with paging on", WORKLOADS,
     .subject = {P6("", "paging=1"), .proof = COUNTED},
     .baseline = {QEMU_X86("", "paging=1"), .proof = FINISHED, .status = 1},
     .target = {.speed = 1.3, .memory = 1}},
    {"mips-plain", "counting, with plain QEMU", WORKLOADS,
     .subject = {RUN("mips", "", ""), .proof = COUNTED},
     .baseline = {QEMU_MIPS(""), .proof = FINISHED},
     .target = {.speed = 1.3, .memory = 1}},
    {"arm-plain", "counting, with plain QEMU", WORKLOADS,
     .subject = {RUN("arm", "", ""), .proof = COUNTED},
     .baseline = {QEMU_ARM(""), .proof = FINISHED},
     .target = {.speed = 1.3, .memory = 1}},
    {"blackfin", "counting, with the GNU simulator", WORKLOADS,
     .subject = {RUN("bfin", "", "scale=0.02"), .proof = COUNTED},
     .baseline = {GNU_SIMULATOR, .proof = FINISHED, .prepare = RUN("bfin", "", "scale=0.02")},
     .target = {.speed = 20}},
    {"avr32", "instructions in a second, with the GNU simulator's for Blackfin", WORKLOADS,
     .subject = {RUN("avr32", "", "scale=0.2"), .proof = COUNTED},
     .baseline = {GNU_SIMULATOR, .proof = FINISHED, .prepare = RUN("bfin", "", "scale=0.02")},
     .target = {.speed = 20}, .per_instruction = true},
    {"start-up", "a guest that only exits, with QEMU", "trivial",
     .subject = {P6("", ""), .proof = "Hello"},
     .baseline = {QEMU_X86(ICOUNT, ""), .proof = "Hello", .status = 1},
     .target = {.time = 1, .memory = 1}},

    {"sampling-10000", "a sample every 10,000 instructions, with counting", WORKLOADS,
     .subject = {P6("", "period=10000"), .proof = SAMPLED},
     .baseline = {P6("", ""), .proof = COUNTED},
     .target = {.time = 1.05}},
    {"sampling-1000", "a sample every 1,000 instructions, with counting", WORKLOADS,
     .subject = {P6("", "period=1000 scale=0.3"), .proof = SAMPLED},
     .baseline = {P6("", "scale=0.3"), .proof = COUNTED},
     .target = {.time = 1.4}},
    {"mispredicts", "counting mispredicts, with counting branches", WORKLOADS,
     .subject = {P6("", "mispredicts=1 scale=0.3"), .proof = COUNTED " mispredicts"},
     .baseline = {P6("", "scale=0.3"), .proof = COUNTED},
     .target = {.time = 1.4}},
    {"cache", "counting cache misses, with counting branches", WORKLOADS,
     .subject = {P6("", "misses=1 scale=0.1"), .proof = COUNTED " misses"},
     .baseline = {P6("", "scale=0.1"), .proof = COUNTED},
     .target = {.time = 2}},
    {"bts", "the Branch Trace Store, with counting", WORKLOADS,
     .subject = {CORE2("", "bts=1 scale=0.3"), .proof = TRACED},
     .baseline = {CORE2("", "scale=0.3"), .proof = COUNTED},
     .target = {.time = 2}},

    {"lint", "`--lint`, with counting", WORKLOADS,
     .subject = {P6("--lint", ""), .proof = COUNTED},
     .baseline = {P6("", ""), .proof = COUNTED},
     .target = {.time = 1.05}},
    {"lint-sampling", "the same, with a sample every 10,000 instructions", WORKLOADS,
     .subject = {P6("--lint", "period=10000"), .proof = SAMPLED},
     .baseline = {P6("", "period=10000"), .proof = SAMPLED}},
    {"verify", "`--verify`, with counting", WORKLOADS,
     .subject = {P6("--verify", "scale=0.1"), .proof = COUNTED ".*\nverify: passed"},
     .baseline = {P6("", "scale=0.1"), .proof = COUNTED},
     .target = {.time = 6}},

    {"profile", "`--profile` as HTML, with counting", WORKLOADS,
     .subject = {P6("--profile \"$SCRATCH/profile.html\"", ""), .proof = COUNTED, .product = "profile.html"},
     .baseline = {P6("", ""), .proof = COUNTED},
     .target = {.time = 1.3}},
    {"page-open", "opening the report of a Linux boot or a Python run, with the demo's", "boot python3",
     .subject = {PAGE("open $WORKLOAD"), .proof = "microseconds=", .times_itself = true},
     .baseline = {PAGE("open demo"), .proof = "microseconds=", .times_itself = true},
     .target = {.time = 2}},
    {"page-click", "the slowest click in those reports, with the demo's", "boot python3",
     .subject = {PAGE("click $WORKLOAD"), .proof = "microseconds=", .times_itself = true},
     .baseline = {PAGE("click demo"), .proof = "microseconds=", .times_itself = true},
     .target = {.time = 2}},

    {"boot-icount", "booting Linux, with QEMU's `-icount shift=0,sleep=off`", "off",
     .subject = {LINUX("pmusim"), .proof = BOOTED, .prepare = LINUX("prepare")},
     .baseline = {LINUX("qemu -icount shift=0,sleep=off"), .proof = BOOTED, .prepare = LINUX("prepare")},
     .target = {.speed = 2.3, .memory = 1, .peak_mb = 400}},
    {"boot", "the same, with plain QEMU", "off",
     .subject = {LINUX("pmusim"), .proof = BOOTED, .prepare = LINUX("prepare")},
     .baseline = {LINUX("qemu"), .proof = BOOTED, .prepare = LINUX("prepare")},
     .target = {.speed = 1.3, .memory = 1}},
    {"linux", "a boot and system calls while counting, with QEMU's `-icount`", "system_calls",
     .subject = {LINUX("pmusim"), .proof = "calls made, counted.*" BOOTED, .prepare = LINUX("prepare")},
     .baseline = {LINUX("qemu -icount shift=0,sleep=off"), .proof = "calls made.*" BOOTED, .prepare = LINUX("prepare")},
     .target = {.speed = 1.2, .memory = 1}},
    {"exec", "a warm `pmusim exec -- true`, with a cold one", "true",
     .subject = {LINUX("warm"), .proof = "^$", .prepare = LINUX("warm")},
     .baseline = {LINUX("cold"), .proof = "^$", .prepare = LINUX("prepare")},
     .target = {.time = 0.166, .peak_mb = 400}},
    {"exec-qemu", "a warm `pmusim exec -- true`, with a boot in plain QEMU", "true",
     .subject = {LINUX("warm"), .proof = "^$", .prepare = LINUX("warm")},
     .baseline = {LINUX("qemu"), .proof = BOOTED, .prepare = LINUX("prepare")},
     .target = {.time = 0.15}},
    {"exec-cachegrind", "the same, with Cachegrind's start-up", "true",
     .subject = COUNTING(""), .baseline = CACHEGRIND("--cache-sim=no"), .target = {.time = 0.5}},

    {"gate", "counting real programs, with Cachegrind without its caches", MORE_PROGRAMS,
     .subject = COUNTING(""), .baseline = CACHEGRIND("--cache-sim=no"), .target = {.speed = 2}},
    {"gate-caches", "the same with cache and branch events on both sides", MORE_PROGRAMS,
     .subject = COUNTING("--stats-events " MODELLED),
     .baseline = CACHEGRIND("--cache-sim=yes --branch-sim=yes"), .target = {.speed = 2}},
    {"gate-profile", "a true profile of them, with Callgrind", MORE_PROGRAMS,
     .subject = COUNTING("--profile profile.callgrind"),
     .baseline = WHOLE("valgrind --tool=callgrind --callgrind-out-file=out", "I +refs: +[1-9].*"),
     .target = {.speed = 4}},
    {"programs", "real programs under `exec`, with QEMU's `-icount shift=0,sleep=off`", PROGRAMS,
     .subject = AFTER_BOOT("pmusim"),
     .baseline = AFTER_BOOT("qemu -icount shift=0,sleep=off"),
     .target = {.speed = 2, .memory = 1}},
    {"programs-plain", "the same, with plain QEMU", PROGRAMS,
     .subject = AFTER_BOOT("pmusim"),
     .baseline = AFTER_BOOT("qemu"),
     .target = {.speed = 1.3, .memory = 1}},
    {"working-sets", "large working sets under `exec`, with Cachegrind", WORKING_SETS,
     .subject = WHOLE("exec", ""),
     .baseline = CACHEGRIND(""),
     .target = {.speed = 1.5}},
    {"working-sets-plain", "the same, with plain QEMU", WORKING_SETS,
     .subject = AFTER_BOOT("pmusim"),
     .baseline = AFTER_BOOT("qemu"),
     .target = {.memory = 1}},
    {"vectors", "AVX2 and FMA under `exec`, with Cachegrind", VECTORS,
     .subject = WHOLE("exec", ""),
     .baseline = CACHEGRIND(""),
     .target = {.speed = 1}},
    {"vectors-plain", "the same, with plain QEMU's `-cpu max`", VECTORS,
     .subject = AFTER_BOOT("pmusim"),
     .baseline = AFTER_BOOT("qemu -cpu max"),
     .target = {.speed = 1}},

    {"record", "`--record`, with counting", WORKLOADS,
     .subject = {P6(RECORD, ""), .proof = COUNTED, .product = "trace"},
     .baseline = {P6("", ""), .proof = COUNTED},
     .target = {.time = 1.1, .product_mb = 1}},
    {"record-sampling", "the same, with a sample every 10,000 instructions", WORKLOADS,
     .subject = {P6(RECORD, "period=10000"), .proof = SAMPLED, .product = "trace"},
     .baseline = {P6("", "period=10000"), .proof = SAMPLED},
     .target = {.time = 1.1}},
    {"reverse-step", "a step back at instruction 10^9, with getting there", "alu calls",
     .subject = {REVERSE_STEP("back"), .proof = "microseconds=", .times_itself = true},
     .baseline = {REVERSE_STEP("there"), .proof = "microseconds=", .times_itself = true},
     .target = {.time = 0.1}},

    {"length", "ten times the instructions", WORKLOADS,
     .subject = {P6("", ""), .proof = COUNTED},
     .baseline = {P6("", "scale=0.1"), .proof = COUNTED},
     .target = {.time = 11, .memory = 1.1}},
    {"length-verify", "ten times the instructions, sampled under `--verify`", "calls",
     .subject = {P6("--verify", "period=10000 scale=0.1"), .proof = SAMPLED ".*\nverify: passed"},
     .baseline = {P6("--verify", "period=10000 scale=0.01"), .proof = SAMPLED ".*\nverify: passed"},
     .target = {.time = 11, .memory = 1.1}},
    {"length-record", "ten times the instructions, sampled under `--record`", "calls",
     .subject = {P6(RECORD, "period=10000"), .proof = SAMPLED, .product = "trace"},
     .baseline = {P6(RECORD, "period=10000 scale=0.1"), .proof = SAMPLED, .product = "trace"},
     .target = {.time = 11, .memory = 1.1}},
    {"code-size", "ten times the code, each part run as often", "large",
     .subject = {P6("", ""), .proof = COUNTED},
     .baseline = {P6("", "functions=100"), .proof = COUNTED},
     .target = {.time = 11, .memory = 10}},

    {0},
};
