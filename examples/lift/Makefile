# make [BOARD=cortex-m|riscv|host] [OPT=-O2] [BUG=name] [OUT=build/lift.elf]
# ../boards/board.mk explains the variables.

OUT ?= build/lift.elf
SOURCES = main.c events.c lift.c drivers.c

# The compiler would catch this one before any test could.
ifeq ($(BUG),missing_break)
FLAGS += -Wno-implicit-fallthrough
endif

include ../boards/board.mk

# The images that `mutrig demo` runs.
.PHONY: prebuilt
prebuilt:
	$(MAKE) OUT=prebuilt/right.elf
	$(MAKE) OUT=prebuilt/door_interlock.elf BUG=door_interlock
	chmod -x prebuilt/*.elf
