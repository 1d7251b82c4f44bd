SOURCES = pool.c
OUT ?= pool.elf

include ../boards/board.mk
