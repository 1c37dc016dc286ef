# Turns benchstat's JSON, one document a compiler, into {table, plot}.
def names: {
  O2: "Clang -O2", Os: "Clang -Os", leaf: "Clang, leaf samples", pgo: "Clang, instrumented PGO",
  size: "Clang, csginline", speed: "Clang, csginline --goal speed",
  context1: "Clang, csginline --context 1", context0: "Clang, csginline --context 0",
  stale: "Clang, csginline, graph of another release",
  round2: "Clang, csginline, round 2", round3: "Clang, csginline, round 3",
  gccO2: "GCC -O2", gccOs: "GCC -Os", gccsize: "GCC, csginline", gccspeed: "GCC, csginline --goal speed",
  gopgo: "Go, PGO", goplain: "Go, no profile", gosize: "Go, PGO and csginline",
  gospeed: "Go, PGO and csginline --goal speed"
};
# The policy was never tuned on these.
def label_held_out: if IN("mawk", "pugixml") then "\(.) (held out)" else . end;
def ours: .name | contains("csginline");
def percent: (. - 1) * 100;
def signed:
  if . == null then "?"
  else (percent * 10 | round) as $n | ($n | fabs) as $m
    | "\(if $n < 0 then "-" else "+" end)\($m / 10 | floor).\($m % 10)%"
  end;
def row: "| \(join(" | ")) |";

def builds:
  (.tables[] | select(.unit == "text-bytes")) as $size
  | (.tables[] | select(.unit | IN("text-bytes", "allocs/op") | not)) as $time
  | ([.tables[] | select(.unit == "allocs/op")][0]) as $allocations
  | range($size.columns | length) as $i
  | ($size.columns[$i].key | [.. | strings] | last) as $key
  | def cells($table): $table.rows | map({key: (.name | ascii_downcase), value: .cells[$i]}) | from_entries;
    {$key, name: names[$key], base: ($i == 0), sizes: cells($size), times: cells($time),
     allocations: (if $allocations then cells($allocations) else null end),
     allocated: $allocations.columns[$i].ratio,
     size: $size.columns[$i].ratio, time: $time.columns[$i].ratio};

def size_cell: if .change then .change.ratio.center | signed elif . then "\(.value.center)" else "" end;
def time_cell:
  if .change then (.change.ratio.center | signed) + (if .change.verdict == "same" then " ~" else "" end)
  elif . then "\(.value.center * 1000 | round) ms"
  else ""
  end;

def table($title; cells; cell; geomean):
  (.[0].sizes | keys_unsorted) as $programs
  | ([$title, ($programs[] | label_held_out), "Geomean"] | row), "|---|\("--:|" * ($programs | length + 1))",
    (.[] | [.name, (cells[$programs[]] | cell), (if .base then "" else geomean end)] | row), "";

# A panel's axes take in every geomean and the baseline, in steps of ten points.
def axis(values): [0, values] | [((min - 0.5) / 10 | floor) * 10, ((max + 0.5) / 10 | ceil) * 10];
def plot:
  map(select(.base | not))
  | axis(.[].size.center | percent) as [$left, $right]
  | axis(.[].time | (.low, .center, .high) // empty | percent) as [$low, $high]
  | def x: 70 + (. - $left) / ($right - $left) * 480 | round;
    def y: 390 - (. - $low) / ($high - $low) * 360 | round;
    def line($x1; $y1; $x2; $y2; $colour): "<path d='M\($x1) \($y1)L\($x2) \($y2)' stroke='\($colour)'/>";
    def text($x; $y; $anchor): "<text x='\($x)' y='\($y)' text-anchor='\($anchor)'>\(.)</text>";
    def grid: if . == 0 then "#555" else "#e3e3e3" end;
    def colour: if ours then "#0b62b5" else "#6b6b6b" end;
    def mark($x; $y; $number):
      (if .key | startswith("gcc") then "<rect x='\($x - 8)' y='\($y - 8)' width='16' height='16'"
       else "<circle cx='\($x)' cy='\($y)' r='7.5'" end) + " fill='\(colour)' stroke='#fff'/>",
      "<g fill='#fff' font-size='11'>\($number | text($x; $y + 4; "middle"))</g>";
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 820 440' font-family='sans-serif' font-size='13'>",
    "<title>Size against time</title><rect width='820' height='440' fill='#fff'/>",
    (range($left; $right + 1; 10) | line(x; 30; x; 390; grid), (x as $x | "\(.)%" | text($x; 408; "middle"))),
    (range($low; $high + 1; 5) | line(70; y; 550; y; grid), (y as $y | "\(.)%" | text(62; $y + 4; "end"))),
    (".text against the same compiler's -O2, geomean" | text(310; 430; "middle")),
    ("CPU time against -O2, geomean and its 95% interval" | text(70; 20; "start")),
    (to_entries[] | (.key + 1) as $number | .value | (.size.center | percent | x) as $x
      | (select(.time.low and .time.high) | line($x; .time.low | percent | y; $x; .time.high | percent | y; colour)),
        mark($x; .time.center | percent | y; $number),
        mark(578; 16 + 24 * $number; $number), (.name | text(594; 20 + 24 * $number; "start"))),
    "</svg>";

map(builds) | {
  table: [
    table("`.text`"; .sizes; size_cell; .size.center | signed),
    table("CPU time"; .times; time_cell; .time | "\(.center | signed) (\(.low | signed) to \(.high | signed))"),
    (select(.[0].allocations) | table("Allocations"; .allocations; size_cell; .allocated.center | signed))
  ] | join("\n"),
  plot: [plot] | join("\n")
}
