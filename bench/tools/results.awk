# usage: awk -v format=go|hyperfine|google|dotnet|stat|size|columns -v count=N -f results.awk
# Prints about COUNT made-up measurements, twenty for each benchmark.
function value() {
	return 1000 + b + rand() * 50
}

function runs(template,    r, text) {
	for (r = 0; r < 20; r++)
		text = text (r ? "," : "") sprintf(template, value())
	return text
}

function print_json(    comma) {
	comma = b ? "," : ""
	if (format == "hyperfine")
		print comma "{\"command\":\"run " b "\",\"times\":[" runs("%f") "]}"
	else if (format == "google")
		print comma runs("{\"name\":\"Run" b "\",\"run_type\":\"iteration\"," \
			"\"real_time\":%f,\"time_unit\":\"ns\"}")
	else
		print comma "{\"DisplayInfo\":\"T.Run" b ": Job\",\"Method\":\"Run" b "\"," \
			"\"Measurements\":[" runs("{\"IterationMode\":\"Workload\"," \
			"\"IterationStage\":\"Result\",\"Operations\":4,\"Nanoseconds\":%f}") "]}"
}

function print_line(r) {
	if (format == "go")
		printf "BenchmarkRun%d/side=%d-8 1000 %.1f ns/op %d B/op\n", b, r % 2, value(), value()
	else if (format == "stat")
		printf "%d,,event%d,99,100.00,,\n", value(), r
	else if (format == "size")
		printf "%d 8 8 0 0 file%d.o\n", value(), b * 20 + r
	else
		printf "%f,%f\n", value(), value()
}

BEGIN {
	srand(1)
	list["hyperfine"] = "results"; list["google"] = "benchmarks"; list["dotnet"] = "Benchmarks"
	if (format in list) print "{\"" list[format] "\":["
	if (format == "size") print "text data bss dec hex filename"
	for (b = 0; b < count / 20; b++)
		if (format in list)
			print_json()
		else
			for (r = 0; r < 20; r++) print_line(r)
	if (format in list) print "]}"
}
