# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # bench/inline sets and reads the variables
# zstd's command, recorded on its own source at five levels and timed on a log at two others.
package=libzstd
ages=true
train='for level in 1 2 4 6 9; do
	BUILD/program -q --single-thread -$level train.tar train.tar train.tar -c >train.zst
	BUILD/program -qt train.zst train.zst train.zst
done'
timed='for level in 3 7; do BUILD/program -c --single-thread -$level timed.log | BUILD/program -d; done'

prepare() {
	tar -cf train.tar --sort=name -C "$src" lib programs tests doc contrib
	awk -v format=log -v seed=2 -v count=100000 -f "$recipes/records.awk" >timed.log
}

build() {
	"$cc" "${flags[@]}" -DZSTD_MULTITHREAD -DZSTD_DISABLE_ASM -c \
		"$src"/lib/{common,compress,decompress}/*.c
	"$cc" "${flags[@]}" -DZSTD_MULTITHREAD -DZSTD_NO{BENCH,DICT,TRACE} -pthread -o program \
		"$src"/programs/{zstdcli,util,timefn,fileio,fileio_asyncio}.c ./*.o
}

check() {
	"$cc" -O1 -DZSTD_MULTITHREAD -I"$src"/{lib,lib/common,lib/compress,programs} -pthread -o zstreamtest \
		"$src"/tests/{zstreamtest,seqgen,external_matchfinder}.c "$src"/lib/dictBuilder/*.c \
		"$src"/programs/{datagen,util,timefn}.c ./*.o
	./zstreamtest -s1 -t1 -i40 --no-big-tests
}
