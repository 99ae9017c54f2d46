"""For `gdb --batch -x`: prints each function of the program when it is first entered. x86-64 only."""

import subprocess

import gdb

TRAP = b"\xcc"

gdb.execute("set confirm off")
gdb.execute("starti")
program = gdb.selected_inferior()
symbols = subprocess.check_output(["nm", "--defined-only", str(program.progspace.filename)], text=True).splitlines()
offsets = {name: int(offset, 16) for offset, kind, name in map(str.split, symbols) if kind in "tTiW"}
base = int(gdb.parse_and_eval("(long) &_start")) - offsets["_start"]

# gdb's own breakpoints would take hours in this number.
waiting = {base + offset: (name, bytes(program.read_memory(base + offset, 1))) for name, offset in offsets.items()}


def set_traps() -> None:
    for address in waiting:
        program.write_memory(address, TRAP)


def clear_traps() -> None:
    for address, (_, first_byte) in waiting.items():
        program.write_memory(address, first_byte)


set_traps()
gdb.execute("continue")
while program.pid:
    address = gdb.selected_frame().pc() - len(TRAP)
    name, first_byte = waiting.pop(address)
    program.write_memory(address, first_byte)
    print("entered", name)
    gdb.execute(f"set $pc = {address}")
    if address == base + offsets["_Fork"]:
        # The child is not traced, and would die of the traps.
        clear_traps()
        gdb.execute("finish")
        set_traps()
    gdb.execute("continue")
