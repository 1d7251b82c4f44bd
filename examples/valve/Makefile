# make [OPT=-O2] [BUG=name] [OUT=build/valve.elf]
# ../boards/board.mk explains the variables. The kernel runs on Cortex-M only.

OUT ?= build/valve.elf
SOURCES = main.c kernel.c link.c packet.c radio.c valve.c

# Lets the campaign name the firmware's macros.
FLAGS += -g3

include ../boards/board.mk
