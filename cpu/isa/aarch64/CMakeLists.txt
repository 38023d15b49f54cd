pmusim_unit_test(decode_test pmusim_cpu Capstone Unicorn)
