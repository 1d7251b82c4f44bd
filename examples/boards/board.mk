# Builds $(SOURCES) for one of the boards. An example's Makefile sets SOURCES and OUT, then
# includes this file.
#
#   BOARD  cortex-m  QEMU's mps2-an385 and microbit, and mutrig's built-in board
#          riscv     QEMU's virt, 32 bits, with -bios none
#          host      a program for this computer
#   OPT    the optimisation flag
#   BUG    one of the names that `make bugs` prints
#   OUT    the ELF file to write

BOARD ?= cortex-m
OPT ?= -O2

BOARDS := $(dir $(lastword $(MAKEFILE_LIST)))
BUGS := $(sort $(shell sed -n 's/^.if.* BUG_\([a-z_]*\)$$/\1/p' $(SOURCES)))

BARE_METAL = -ffreestanding -nostdlib -L $(BOARDS) -T $(BOARDS)$(BOARD)/memory.ld \
    $(BOARDS)start.c $(BOARDS)$(BOARD)/startup.c
COMPILE_cortex-m = arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb $(BARE_METAL)
COMPILE_riscv = riscv64-unknown-elf-gcc -march=rv32imac_zicsr -mabi=ilp32 $(BARE_METAL)
COMPILE_host = $(CC) -fPIE -pie
LIBRARIES_cortex-m = -lgcc

ifndef COMPILE_$(BOARD)
$(error BOARD must be cortex-m, riscv or host)
endif
ifneq ($(filter-out $(BUGS),$(BUG)),)
$(error BUG must be one of: $(BUGS))
endif

# The prefix map keeps this directory's path out of the ELF file.
FLAGS += -std=c11 $(OPT) -g -Wall -Wextra -Werror -I $(BOARDS) $(BUG:%=-DBUG_%) \
    -ffunction-sections -Wl,--gc-sections -ffile-prefix-map="$$PWD"=.

# The ELF file depends on the variables above, which make cannot track, so it is always rebuilt.
.PHONY: firmware bugs
firmware:
	@mkdir -p "$$(dirname "$(OUT)")"
	$(COMPILE_$(BOARD)) $(FLAGS) $(SOURCES) $(LIBRARIES_$(BOARD)) -o "$(OUT)"

bugs:
	@printf '%s\n' $(BUGS)
