# make [PORT=2005] [BUG=name] [OUT=echos]

BOARD = host
OPT ?= -O0
OUT ?= echos
PORT ?= 2005
SOURCES = echos.c
FLAGS = -DPORT=$(PORT)

include ../boards/board.mk
