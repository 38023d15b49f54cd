#!/usr/bin/env bash
# Real programs under pmusim exec, with no option.
set -euo pipefail
# shellcheck source=tools/exec/tests/common.sh
source "$(dirname "$0")/common.sh"

test_programs_print_what_they_do_on_the_host() {
    seq 20000 >'my numbers'
    seq 20000 | pmusim exec gzip -9nc | cmp - <(gzip -9nc 'my numbers')
    local query='with recursive n(i) as (select 1 union all select i + 1 from n where i < 500) select sum(i * i), avg(i) / 7 from n'
    pmusim exec sqlite3 base "pragma journal_mode = wal; create table t as $query; select * from t" | tail -n 1 | cmp - <(sqlite3 :memory: "$query")
    sqlite3 base 'select * from t' | cmp - <(sqlite3 :memory: "$query")
    cat >script.py <<'END'
import locale, math, mmap, os, zlib
print(math.sin(2) ** 0.3, zlib.crc32(open("my numbers", "rb").read()), os.system("true"), locale.setlocale(locale.LC_ALL, "C.UTF-8"))
with open("mapped", "w+b") as file:
    file.truncate(5)
    mmap.mmap(file.fileno(), 5)[:] = b"kept\n"
END
    pmusim exec python3 script.py >out
    expect_lines mapped kept
    python3 script.py | cmp - out
}

test_python_keeps_its_compiled_modules() {
    echo 'value = 1' >module.py
    env -u PYTHONDONTWRITEBYTECODE python3 -c 'import module'
    pmusim exec python3 -vc 'import module' 2>err
    expect_in err ".pyc matches $PWD/module.py"
}

test_make_builds_with_the_hosts_compiler() {
    echo 'int main(void) { return 42; }' >main.c
    printf 'app: main.o\n\tcc -o $@ $^\n' >Makefile
    expect_status 0 pmusim exec make
    expect_lines err
    expect_status 42 ./app
    make -q
}

run_cases
