# make [BOARD=cortex-m|riscv|host] [OPT=-O2] [BUG=name] [OUT=build/safe.elf]
# ../boards/board.mk explains the variables.

OUT ?= build/safe.elf
SOURCES = safe.c

include ../boards/board.mk
