# make [BOARD=cortex-m|riscv|host] [OPT=-O2] [BUG=name] [OUT=build/charger.elf]
# ../boards/board.mk explains the variables.

OUT ?= build/charger.elf
SOURCES = main.c charger.c

include ../boards/board.mk
