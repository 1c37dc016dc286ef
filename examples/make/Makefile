# Rules to copy into a project. Set the first five variables, and run `make`.
# After that, `make` rebuilds with the recording that it has, and `make retrain` records anew.

PROGRAM = wordfreq
SOURCES = wordfreq.c table.c
HEADERS = table.h
# The arguments of a typical run that takes a second or more.
WORKLOAD = 20000000
CC = clang-19

CFLAGS = -O2 -Wall -Werror
OBJECTS = $(SOURCES:.c=.o)

.PHONY: retrain clean
.DELETE_ON_ERROR:

$(PROGRAM): $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) @pgo/flags -o $@ $(OBJECTS) $(LDLIBS)

%.o: %.c $(HEADERS) pgo/flags
	$(CC) $(CPPFLAGS) $(CFLAGS) @pgo/flags -c -o $@ $<

pgo/$(PROGRAM): $(SOURCES) $(HEADERS)
	mkdir -p pgo
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $$(csginline --cflags --cc '$(CC)') \
		-o $@ $(SOURCES) $(LDLIBS)

# The recorded binary is kept, so that csginline can tell which functions were edited since.
pgo/graph.csg: | pgo/$(PROGRAM)
	cp pgo/$(PROGRAM) pgo/recorded
	csgrecord -F 10000 -o $@ pgo/recorded $(WORKLOAD)

# The flags keep their time unless they change, so a stamp says when they were last checked.
pgo/stamp: pgo/graph.csg pgo/$(PROGRAM)
	csginline --cc '$(CC)' --recorded pgo/recorded -o pgo pgo/graph.csg pgo/$(PROGRAM)
	touch $@

pgo/flags: pgo/stamp ;

retrain:
	rm -f pgo/graph.csg
	$(MAKE)

clean:
	rm -rf pgo $(PROGRAM) $(OBJECTS)
