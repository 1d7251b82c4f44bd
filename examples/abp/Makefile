# make [BOARD=cortex-m|riscv|host] [OPT=-O2] [BUG=name] [OUT=build/abp.elf]
# ../boards/board.mk explains the variables.

OUT ?= build/abp.elf
SOURCES = receiver.c

include ../boards/board.mk
