# make [BOARD=cortex-m|riscv|host] [OPT=-O2] [BUG=name] [OUT=build/lift.elf] [SERIAL=1]
# ../boards/board.mk explains the variables. SERIAL=1 adds a console on the UART of mps2-an385.

ifeq ($(SERIAL),1)
OUT ?= build/serial.elf
SOURCES = console.c ../boards/cortex-m/uart.c
else
OUT ?= build/lift.elf
SOURCES = main.c
endif
SOURCES += events.c lift.c drivers.c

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
