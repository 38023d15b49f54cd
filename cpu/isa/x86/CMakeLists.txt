pmusim_unit_test(decode_test pmusim_cpu Capstone Unicorn)
pmusim_unit_test(chips_test pmusim_cpu)
