# Rules to copy into a project. Set the first four variables, and run `make`.
# After that, `make` rebuilds with the advice that it has, and `make retrain` records anew.

PROGRAM = wordfreq
SOURCES = wordfreq.c table.c
# The arguments of a typical run that takes a second or more.
WORKLOAD = 20000000
CC = clang-19

CFLAGS = -O2 -Wall -Werror
OBJECTS = $(SOURCES:.c=.o)

.PHONY: retrain clean
.DELETE_ON_ERROR:

$(PROGRAM): $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) @pgo/flags -o $@ $(OBJECTS) $(LDLIBS)

%.o: %.c pgo/flags
	$(CC) $(CPPFLAGS) $(CFLAGS) @pgo/flags -c -o $@ $<

pgo/flags:
	mkdir -p pgo
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $$(csginline --cflags --cc '$(CC)') \
		-o pgo/$(PROGRAM) $(SOURCES) $(LDLIBS)
	csgrecord -F 10000 -o pgo/$(PROGRAM).csg pgo/$(PROGRAM) $(WORKLOAD)
	csginline --cc '$(CC)' -o pgo pgo/$(PROGRAM).csg pgo/$(PROGRAM)

retrain:
	rm -rf pgo
	$(MAKE)

clean:
	rm -rf pgo $(PROGRAM) $(OBJECTS)
