# make [BOARD=cortex-m|riscv|host] [OPT=-O2] [BUG=name] [OUT=build/pump.elf]
# ../boards/board.mk explains the variables.

OUT ?= build/pump.elf
SOURCES = main.c pump.c drivers.c

include ../boards/board.mk
