# The workload that is timed, on lines of JSON.
BEGIN { FS = "\"" }
match($0, /"price":[0-9]+/) {
	price = substr($0, RSTART + 8, RLENGTH - 8) + 0
	for (steps = 0; price > 1 && steps < 12; steps++)
		price = price % 2 ? 3 * price + 1 : price / 2
	histogram[steps]++
}
!(($6, $10) in seen) { seen[$6, $10] = NR; pairs++ }
index($(NF - 1), "ro") { sub(/ .* /, "-", $(NF - 1)); tail = substr(tail $(NF - 1), 9, 60) }
END {
	for (i = 0; i <= 12; i++)
		print i, histogram[i]
	print pairs, tail
}
