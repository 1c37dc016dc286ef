# The workload that is recorded, on a log.
function larger(a, b) { return a > b ? a : b }
{
	spent[$3] += $4
	most[$2] = larger(most[$2], $4 + 0)
	for (i = 5; i <= NF; i++)
		letters += length($i)
}
/(ka|mi)[a-z]+ to/ { matched++ }
NR % 3 == 0 {
	line = $0
	gsub(/[aeiou]+/, "_", line)
	split(line, parts, "_")
	printf "%6d %s %.1f\n", $1, toupper(substr(parts[2], 1, 4)), $4 / 3
}
END {
	for (city in spent)
		print city, spent[city]
	print letters, matched
}
